# A static binary and CA certificates, and nothing else. docs/deployment.md says how to build and use it.
#
# With `--build-arg FROM=prebuilt` both are taken from the folder `prebuilt` in the context, and no base image is pulled.
ARG FROM=source

FROM rust:1.95-alpine AS source
RUN apk add --no-cache musl-dev ca-certificates
WORKDIR /src
COPY Cargo.toml Cargo.lock README.md ./
COPY benches benches
COPY src src
RUN cargo build --release --locked && mkdir /out && \
    cp target/release/openshift-upgrade-exporter /etc/ssl/certs/ca-certificates.crt /out/

FROM scratch AS prebuilt
COPY prebuilt /out

FROM ${FROM} AS files

FROM scratch
ARG VERSION=0.4.0
ARG REVISION
ARG CREATED
ARG SOURCE_URL
LABEL org.opencontainers.image.title="openshift-upgrade-exporter" \
      org.opencontainers.image.description="Says how far an OpenShift or OKD upgrade is, whether it is stuck, and on what" \
      org.opencontainers.image.licenses="Apache-2.0" \
      org.opencontainers.image.version="${VERSION}" \
      org.opencontainers.image.revision="${REVISION}" \
      org.opencontainers.image.created="${CREATED}" \
      org.opencontainers.image.source="${SOURCE_URL}"
# For a remote cluster whose kubeconfig names no CA of its own.
COPY --from=files /out/ca-certificates.crt /etc/ssl/certs/
COPY --from=files /out/openshift-upgrade-exporter /usr/local/bin/
COPY LICENSE /licenses/
ENV PATH=/usr/local/bin
# Numeric, so that runAsNonRoot can verify it. OpenShift replaces it, and any user works.
USER 65532
EXPOSE 10187
ENTRYPOINT ["/usr/local/bin/openshift-upgrade-exporter"]
CMD ["serve", "--listen", ":10187"]

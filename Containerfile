# A static binary and CA certificates, and nothing else. docs/deployment.md says how to build and use it.
FROM rust:1.95-alpine AS build
RUN apk add --no-cache musl-dev ca-certificates
WORKDIR /src
COPY Cargo.toml Cargo.lock README.md ./
COPY benches benches
COPY src src
RUN cargo build --release --locked

FROM scratch
# For a remote cluster whose kubeconfig names no CA of its own.
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /src/target/release/openshift-upgrade-exporter /usr/local/bin/
# Numeric, so that runAsNonRoot can verify it. OpenShift replaces it, and any user works.
USER 65532
EXPOSE 10187
ENTRYPOINT ["/usr/local/bin/openshift-upgrade-exporter"]
CMD ["serve", "--listen", ":10187"]

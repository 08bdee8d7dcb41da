# Requires a token for everything but the probes. Create its Secret yourself:
#   oc create secret generic -n upgrade-exporter openshift-upgrade-exporter-scrape --from-literal=token="$(openssl rand -hex 32)"
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target: {kind: Deployment}
    patch: |
      - op: add
        path: /spec/template/spec/containers/0/args/-
        value: --bearer-token-file=/etc/exporter/scrape/token
      - op: add
        path: /spec/template/spec/containers/0/volumeMounts/-
        value: {name: scrape, mountPath: /etc/exporter/scrape, readOnly: true}
      - op: add
        path: /spec/template/spec/volumes/-
        value: {name: scrape, secret: {secretName: openshift-upgrade-exporter-scrape}}
  - target: {kind: ServiceMonitor}
    patch: |
      - op: add
        path: /spec/endpoints/0/authorization
        value: {credentials: {name: openshift-upgrade-exporter-scrape, key: token}}

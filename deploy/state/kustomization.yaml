# Lets the exporter remember an upgrade through its own eviction. See docs/state.md.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - state.yaml
patches:
  - target: {kind: Deployment}
    patch: |
      # NAMESPACE/NAME: change it if you change the namespace.
      - op: add
        path: /spec/template/spec/containers/0/args/-
        value: --state-configmap=upgrade-exporter/openshift-upgrade-exporter-state

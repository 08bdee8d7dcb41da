# Withdraws the exporter's permission to list pods. It can then only guess which budget holds a drain, and takes a long drain for a stall.
# The role is emptied and not left out, because `oc apply` would not delete one that is already there.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target: {kind: ClusterRole, name: openshift-upgrade-exporter-drain-diagnosis}
    patch: |
      - {op: replace, path: /rules, value: []}

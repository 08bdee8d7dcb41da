# Withdraws the exporter's permission to list virtual machines. It can then not name one that cannot migrate.
# The role is emptied and not left out, because `oc apply` would not delete one that is already there.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target: {kind: ClusterRole, name: openshift-upgrade-exporter-virtual-machines}
    patch: |
      - {op: replace, path: /rules, value: []}

# Withdraws the exporter's permission to read the admin gates. `preflight` can then not print the command that acknowledges one.
# The role is emptied and not left out, because `oc apply` would not delete one that is already there.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target: {kind: ClusterRole, name: openshift-upgrade-exporter-admin-acks}
    patch: |
      - {op: replace, path: /rules, value: []}

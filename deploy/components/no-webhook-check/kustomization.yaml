# Withdraws the exporter's permission to read kubeapiservers/cluster. `preflight` can then not name broken webhooks.
# The role is emptied and not left out, because `oc apply` would not delete one that is already there.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target: {kind: ClusterRole, name: openshift-upgrade-exporter-webhook-check}
    patch: |
      - {op: replace, path: /rules, value: []}

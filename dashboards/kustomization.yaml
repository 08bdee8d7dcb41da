# Part of deploy/acm-hub. Kustomize reads no file outside a kustomization's own folder.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
configMapGenerator:
  - name: openshift-upgrade-fleet
    files: [openshift-upgrade-fleet.json=fleet.json]
    options:
      disableNameSuffixHash: true
      labels:
        grafana-custom-dashboard: "true"

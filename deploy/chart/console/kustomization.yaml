# It stands inside the chart because Helm reads no file outside. Apply it as deploy/console.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
configMapGenerator:
  - name: dashboard-openshift-upgrade-exporter
    namespace: openshift-config-managed
    files: [dashboard.json]
    options:
      disableNameSuffixHash: true
      labels:
        console.openshift.io/dashboard: "true"
        console.openshift.io/odc-dashboard: "true"

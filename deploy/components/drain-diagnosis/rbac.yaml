apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: openshift-upgrade-exporter-drain-diagnosis
rules:
  - apiGroups: [""]
    resources: [pods]
    verbs: [list]
  - apiGroups: [policy]
    resources: [poddisruptionbudgets]
    verbs: [list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: openshift-upgrade-exporter-drain-diagnosis
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: openshift-upgrade-exporter-drain-diagnosis
subjects:
  - kind: ServiceAccount
    name: openshift-upgrade-exporter
    namespace: upgrade-exporter

# It has no data here, so applying it again leaves what the exporter has saved, and shows no drift.
apiVersion: v1
kind: ConfigMap
metadata:
  name: openshift-upgrade-exporter-state
  namespace: upgrade-exporter
---
# All that the exporter may write.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: openshift-upgrade-exporter-state
  namespace: upgrade-exporter
rules:
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [openshift-upgrade-exporter-state]
    verbs: [get, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: openshift-upgrade-exporter-state
  namespace: upgrade-exporter
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: openshift-upgrade-exporter-state
subjects:
  - kind: ServiceAccount
    name: openshift-upgrade-exporter
    namespace: upgrade-exporter

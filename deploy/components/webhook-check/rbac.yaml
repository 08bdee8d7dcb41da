apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: openshift-upgrade-exporter-webhook-check
rules:
  - apiGroups: [operator.openshift.io]
    resources: [kubeapiservers]
    resourceNames: [cluster]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: openshift-upgrade-exporter-webhook-check
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: openshift-upgrade-exporter-webhook-check
subjects:
  - kind: ServiceAccount
    name: openshift-upgrade-exporter
    namespace: upgrade-exporter

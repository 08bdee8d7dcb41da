apiVersion: v1
kind: ServiceAccount
metadata:
  name: openshift-upgrade-exporter
  namespace: upgrade-exporter
---
# Never machineconfigs: they hold the pull secret, and RBAC cannot limit a read to metadata.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: openshift-upgrade-exporter
rules:
  - apiGroups: [config.openshift.io]
    resources: [clusterversions, clusteroperators]
    verbs: [list, watch]
  - apiGroups: [machineconfiguration.openshift.io]
    resources: [machineconfigpools]
    verbs: [list, watch]
  - apiGroups: [""]
    resources: [nodes]
    verbs: [list, watch]
  # Optional: to say beforehand that a drain would be blocked. A budget holds a selector and counts, and no pod spec.
  - apiGroups: [policy]
    resources: [poddisruptionbudgets]
    verbs: [list]
  # Optional: the cluster-version operator's heartbeat. A Role for it would fail to apply where its namespace is absent.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [version]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: openshift-upgrade-exporter
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: openshift-upgrade-exporter
subjects:
  - kind: ServiceAccount
    name: openshift-upgrade-exporter
    namespace: upgrade-exporter

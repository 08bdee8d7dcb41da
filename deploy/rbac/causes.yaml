# What the exporter reads to name a cause. Each has a component in ../components, named no-*, that withdraws it.
---
# Pods prove what holds a drain or an operator, and show that a long drain is moving. Their specs are never decoded.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: openshift-upgrade-exporter-drain-diagnosis
rules:
  - apiGroups: [""]
    resources: [pods]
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
---
# Only these show that a virtual machine cannot migrate. Of their specs, only the eviction strategy is decoded.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: openshift-upgrade-exporter-virtual-machines
rules:
  - apiGroups: [kubevirt.io]
    resources: [virtualmachineinstances]
    verbs: [list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: openshift-upgrade-exporter-virtual-machines
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: openshift-upgrade-exporter-virtual-machines
subjects:
  - kind: ServiceAccount
    name: openshift-upgrade-exporter
    namespace: upgrade-exporter
---
# For the exact command that gives an admin ack. Roles for them would fail to apply where their namespaces are absent.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: openshift-upgrade-exporter-admin-acks
rules:
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [admin-gates, admin-acks]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: openshift-upgrade-exporter-admin-acks
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: openshift-upgrade-exporter-admin-acks
subjects:
  - kind: ServiceAccount
    name: openshift-upgrade-exporter
    namespace: upgrade-exporter
---
# Its conditions name the fail-closed webhooks that the API server cannot reach.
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

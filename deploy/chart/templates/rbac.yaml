{{- define "binding" }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: {{ .role }}}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ .role }}}
subjects:
  - {kind: ServiceAccount, name: openshift-upgrade-exporter, namespace: {{ .namespace | quote }}}
{{- end }}

{{- if .Values.localCluster }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: openshift-upgrade-exporter}
rules:
  - {apiGroups: [config.openshift.io], resources: [clusterversions, clusteroperators], verbs: [list, watch]}
  - {apiGroups: [machineconfiguration.openshift.io], resources: [machineconfigpools], verbs: [list, watch]}
  - {apiGroups: [""], resources: [nodes], verbs: [list, watch]}
  - {apiGroups: [policy], resources: [poddisruptionbudgets], verbs: [list]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [version], verbs: [get]}
{{- include "binding" (dict "role" "openshift-upgrade-exporter" "namespace" .Release.Namespace) }}

{{- if .Values.components.drainDiagnosis }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: openshift-upgrade-exporter-drain-diagnosis}
rules:
  - {apiGroups: [""], resources: [pods], verbs: [list]}
{{- include "binding" (dict "role" "openshift-upgrade-exporter-drain-diagnosis" "namespace" .Release.Namespace) }}
{{- end }}

{{- if .Values.components.virtualMachines }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: openshift-upgrade-exporter-virtual-machines}
rules:
  - {apiGroups: [kubevirt.io], resources: [virtualmachineinstances], verbs: [list]}
{{- include "binding" (dict "role" "openshift-upgrade-exporter-virtual-machines" "namespace" .Release.Namespace) }}
{{- end }}

{{- if .Values.components.adminAcks }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: openshift-upgrade-exporter-admin-acks}
rules:
  - {apiGroups: [""], resources: [configmaps], resourceNames: [admin-gates, admin-acks], verbs: [get]}
{{- include "binding" (dict "role" "openshift-upgrade-exporter-admin-acks" "namespace" .Release.Namespace) }}
{{- end }}

{{- if .Values.components.webhookCheck }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: openshift-upgrade-exporter-webhook-check}
rules:
  - {apiGroups: [operator.openshift.io], resources: [kubeapiservers], resourceNames: [cluster], verbs: [get]}
{{- include "binding" (dict "role" "openshift-upgrade-exporter-webhook-check" "namespace" .Release.Namespace) }}
{{- end }}
{{- end }}

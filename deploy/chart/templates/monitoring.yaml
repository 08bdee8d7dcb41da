{{- $platform := .Values.components.platformMonitoring }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: openshift-upgrade-exporter, namespace: {{ .Release.Namespace | quote }}}
spec:
  podSelector:
    {{- if .Values.remoteClusters }}
    matchExpressions:
      - {key: app.kubernetes.io/name, operator: In, values: [openshift-upgrade-exporter, openshift-upgrade-exporter-remote]}
    {{- else }}
    matchLabels: {app.kubernetes.io/name: openshift-upgrade-exporter}
    {{- end }}
  policyTypes: [Ingress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels:
              kubernetes.io/metadata.name: {{ ternary "openshift-monitoring" "openshift-user-workload-monitoring" $platform }}
      ports:
        - {port: 10187, protocol: TCP}
{{- if $platform }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: prometheus-k8s, namespace: {{ .Release.Namespace | quote }}}
rules:
  - {apiGroups: [""], resources: [services, endpoints, pods], verbs: [get, list, watch]}
  - {apiGroups: [discovery.k8s.io], resources: [endpointslices], verbs: [get, list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: prometheus-k8s, namespace: {{ .Release.Namespace | quote }}}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: prometheus-k8s}
subjects:
  - {kind: ServiceAccount, name: prometheus-k8s, namespace: openshift-monitoring}
{{- end }}
{{- if .Values.components.acm }}
{{- $allowlist := .Files.Get "files/allowlist.yaml" | fromYaml }}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: {{ $allowlist.metadata.name }}, namespace: {{ .Release.Namespace | quote }}}
data:
  {{ ternary "metrics_list.yaml" "uwl_metrics_list.yaml" $platform }}: {{ values $allowlist.data | first | quote }}
{{- end }}
{{- if .Values.consoleDashboard }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: dashboard-openshift-upgrade-exporter
  namespace: openshift-config-managed
  labels: {console.openshift.io/dashboard: "true", console.openshift.io/odc-dashboard: "true"}
data:
  dashboard.json: {{ .Files.Get "console/dashboard.json" | quote }}
{{- end }}

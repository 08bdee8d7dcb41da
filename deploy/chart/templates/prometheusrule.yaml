{{- $alerts := .Values.alerts }}
{{- $spec := .Files.Get "files/rules.yaml" | replace ".cluster_name " (printf ".%s " $alerts.clusterLabel) | fromYaml }}
{{- range $spec.groups }}
  {{- range .rules }}
    {{- if eq .labels.severity "critical" }}
      {{- $_ := set .labels "severity" $alerts.pageSeverity }}
    {{- end }}
    {{- if $alerts.runbookBase }}
      {{- $_ := set .annotations "runbook_url" (printf "%s/%s.md" (trimSuffix "/" $alerts.runbookBase) .alert) }}
    {{- end }}
    {{- if and $.Values.openShiftUpdatePrecheck (eq .alert "OpenShiftUpgradeWouldStall") }}
      {{- $_ := set .labels "openShiftUpdatePrecheck" "true" }}
    {{- end }}
  {{- end }}
{{- end }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: openshift-upgrade-exporter
  namespace: {{ .Release.Namespace | quote }}
  labels: {openshift.io/prometheus-rule-evaluation-scope: leaf-prometheus}
spec:
  {{- toYaml $spec | nindent 2 }}

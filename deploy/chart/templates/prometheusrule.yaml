{{- $alerts := .Values.alerts }}
{{- $spec := .Files.Get "files/rules.yaml" | replace ".cluster_name " (printf ".%s " $alerts.clusterLabel) | fromYaml }}
{{- if $alerts.test }}
  {{- $test := .Files.Get "files/test-rule.yaml" | fromYaml }}
  {{- $_ := set $test.annotations "cluster" (first (first $spec.groups).rules).annotations.cluster }}
  {{- $_ := set $spec "groups" (append $spec.groups (dict "name" "openshift-upgrade-test" "rules" (list $test))) }}
{{- end }}
{{- range $spec.groups }}
  {{- range .rules }}
    {{- if eq .labels.severity "critical" }}
      {{- $_ := set .labels "severity" $alerts.pageSeverity }}
    {{- end }}
    {{- $_ := merge .labels $alerts.labels }}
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

{{- /* Converts files/alertmanager.yaml, so that its templates and inhibit rules have one source. */}}
{{- define "matchers" }}
  {{- $matchers := list }}
  {{- range . }}
    {{- $parts := splitn " " 3 . }}
    {{- $matchers = append $matchers (dict "name" $parts._0 "matchType" $parts._1 "value" (trimAll "\"" $parts._2)) }}
  {{- end }}
  {{- toJson $matchers }}
{{- end }}

{{- $alerts := .Values.alerts }}
{{- if or $alerts.slack.secretName $alerts.pagerduty.secretName }}
{{- if and (ne $alerts.pageSeverity "critical") (not $alerts.slack.secretName) }}
{{- fail "PagerDuty gets only critical alerts, so nothing would be sent: set alerts.pageSeverity=critical, or alerts.slack.secretName" }}
{{- end }}
{{- $source := .Files.Get "files/alertmanager.yaml" | fromYaml }}
{{- $route := first $source.route.routes }}
apiVersion: monitoring.coreos.com/v1beta1
kind: AlertmanagerConfig
metadata: {name: openshift-upgrade-exporter, namespace: {{ .Release.Namespace | quote }}}
spec:
  route:
    matchers: {{ include "matchers" $route.matchers }}
    receiver: {{ $route.receiver }}
    groupBy: {{ toJson $route.group_by }}
    repeatInterval: {{ $source.route.repeat_interval }}
    routes:
      {{- range $route.routes }}
      - matchers: {{ include "matchers" .matchers }}
        receiver: {{ .receiver }}
      {{- end }}
  inhibitRules:
    {{- range $source.inhibit_rules }}
    {{- /* An AlertmanagerConfig cannot mute the alerts of other namespaces. */}}
    {{- if contains "OpenShiftUpgrade" (first .target_matchers) }}
    - sourceMatch: {{ include "matchers" .source_matchers }}
      targetMatch: {{ include "matchers" .target_matchers }}
      equal: {{ append .equal $alerts.clusterLabel | uniq | toJson }}
    {{- end }}
    {{- end }}
  receivers:
    {{- range $source.receivers }}
    {{- if has .name (list "nobody" "tickets" "pager") }}
    - name: {{ .name }}
      {{- if and .slack_configs $alerts.slack.secretName }}
      {{- $slack := first .slack_configs }}
      slackConfigs:
        - apiURL: {name: {{ quote $alerts.slack.secretName }}, key: {{ quote $alerts.slack.secretKey }}}
          sendResolved: {{ $slack.send_resolved }}
          titleLink: {{ toJson $slack.title_link }}
          mrkdwnIn: {{ toJson $slack.mrkdwn_in }}
          {{- pick $slack "color" "title" "text" "fallback" "footer" | toYaml | nindent 10 }}
      {{- end }}
      {{- if and .pagerduty_configs $alerts.pagerduty.secretName }}
      {{- $pagerduty := first .pagerduty_configs }}
      pagerdutyConfigs:
        - routingKey: {name: {{ quote $alerts.pagerduty.secretName }}, key: {{ quote $alerts.pagerduty.secretKey }}}
          sendResolved: true
          {{- pick $pagerduty "severity" "description" "source" "class" | toYaml | nindent 10 }}
          details:
            {{- range $key, $value := $pagerduty.details }}
            - {key: {{ $key }}, value: {{ toJson $value }}}
            {{- end }}
      {{- end }}
    {{- end }}
    {{- end }}
{{- end }}

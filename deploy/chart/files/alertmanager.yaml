# OpenShift's stock Alertmanager configuration, with the routing for the upgrade alerts added. The chart can create this
# routing for you: see docs/deployment.md. To merge it into your own configuration by hand:
#
# 1. Put the route for OpenShiftUpgrade.+ before your other routes.
# 2. Add the receivers nobody, tickets and pager, with your Slack URL and your PagerDuty key.
# 3. Add the inhibit rules. The last two take the place of the stock ones.
route:
  receiver: Default
  group_by: [namespace]
  group_wait: 30s
  group_interval: 5m
  repeat_interval: 12h
  routes:
    - matchers: ['alertname =~ "OpenShiftUpgrade.+"']
      receiver: tickets
      # One notification for each alert, so clusters stay apart whatever their label is called.
      group_by: ["..."]
      routes:
        - matchers: ['alertname = "OpenShiftUpgradeInProgress"']
          receiver: nobody
        - matchers: ['severity = "critical"']
          receiver: pager

    # The stock routes.
    - matchers: ['alertname = "Watchdog"']
      receiver: Watchdog
    - matchers: ['severity = "critical"']
      receiver: Critical

inhibit_rules:
  # The stall's text already names what these would.
  - source_matchers: ['alertname = "OpenShiftUpgradeStalled"']
    target_matchers: ['alertname =~ "OpenShiftUpgrade(Slow|OperatorStuck|DrainBlocked)"']
    # If this Alertmanager serves several clusters, their label must be among these.
    equal: &cluster [cluster, cluster_name, cluster_id, clusterID, managed_cluster, managed_cluster_name]
  # A blocked drain's ticket comes first, and says more than the one for the slowness that it causes.
  - source_matchers: ['alertname = "OpenShiftUpgradeDrainBlocked"']
    target_matchers: ['alertname = "OpenShiftUpgradeSlow"']
    equal: *cluster
  - source_matchers: ['alertname = "OpenShiftUpgradeExporterBlind"', 'severity = "critical"']
    target_matchers: ['alertname = "OpenShiftUpgradeExporterBlind"', 'severity = "warning"']
    equal: *cluster
  # Platform warnings that a healthy upgrade raises. Alertmanager takes a missing label as equal, so this mutes nothing
  # without a `cluster` label: rename it in both places, or with a single cluster delete it from both. The rule works
  # only in the main configuration, as an AlertmanagerConfig cannot match another namespace's alerts.
  - source_matchers: ['alertname = "OpenShiftUpgradeInProgress"', 'cluster != ""']
    target_matchers: ['alertname =~ "ClusterOperatorDegraded|ClusterOperatorFlapping"', 'severity = "warning"']
    equal: [cluster]

  # The stock rules, with the cluster's labels added. Without those, one cluster's page mutes another's warning.
  - source_matchers: ['severity = "critical"']
    target_matchers: ['severity =~ "warning|info"']
    equal: &alert [namespace, alertname, cluster, cluster_name, cluster_id, clusterID, managed_cluster, managed_cluster_name]
  - source_matchers: ['severity = "warning"']
    target_matchers: ['severity = "info"']
    equal: *alert

receivers:
  - name: nobody
  - name: tickets
    slack_configs: &slack
      - api_url: https://slack.example.com/your-webhook
        send_resolved: true
        color: '{{ if eq .Status "resolved" }}good{{ else if eq .CommonLabels.severity "critical" }}danger{{ else }}warning{{ end }}'
        # The cluster's words stay text: Slack reads `<!channel>` as a mention, and `*` as bold.
        title: &title >-
          {{ $title := or .CommonAnnotations.summary .CommonLabels.alertname -}}
          {{ if eq .Status "resolved" }}Resolved: {{ end -}}
          {{ with .CommonAnnotations.cluster }}{{ if not (match "^Cluster " $title) }}Cluster {{ reReplaceAll "<" "&lt;" . }}: {{ end }}{{ end -}}
          {{ $title | reReplaceAll "&" "&amp;" | reReplaceAll "<" "&lt;" | reReplaceAll ">" "&gt;" }}
        text: >-
          {{ if eq .Status "firing" -}}
          {{ .CommonAnnotations.description | reReplaceAll "&" "&amp;" | reReplaceAll "<" "&lt;" | reReplaceAll ">" "&gt;" }}
          {{- end }}
        mrkdwn_in: [pretext]
        fallback: *title
        title_link: '{{ .CommonAnnotations.runbook_url }}'
        footer: '{{ .CommonLabels.alertname }}, {{ .CommonLabels.severity }}'
  - name: pager
    slack_configs: *slack
    pagerduty_configs:
      - routing_key: your-integration-key
        severity: '{{ .CommonLabels.severity }}'
        description: >-
          {{ $title := .CommonAnnotations.summary -}}
          {{ with .CommonAnnotations.cluster }}{{ if not (match "^Cluster " $title) }}Cluster {{ . }}: {{ end }}{{ end }}{{ $title }}
        source: '{{ or .CommonAnnotations.cluster "OpenShift" }}'
        class: '{{ .CommonLabels.alertname }}'
        details:
          firing: '{{ .CommonAnnotations.description }}'
          runbook: '{{ .CommonAnnotations.runbook_url }}'

  # The stock receivers. They send nothing until you configure them.
  - name: Default
  - name: Watchdog
  - name: Critical

# Alert rules for openshift-upgrade-exporter; docs/alerts.md explains them. docs/development.md says how to bring their
# copies under deploy up to date.
#
# - `max without (instance, pod, ...)` drops what differs between pods and replicas, and keeps any cluster label.
# - `last_over_time((...)[...])` keeps the last value while the series is missing, so a new pod neither resolves nor delays an alert.
# - Details stay out of labels. Templates look them up with `$own`, a selector made of the alert's own labels.
# - `topk(1, ... timestamp(...))` picks the newest of an `_info` series and its predecessors.
groups:
  - name: openshift-upgrade
    rules:
      # The expression leaves out a stall's first five minutes. `for` would count them again when Prometheus restarts.
      - alert: OpenShiftUpgradeStalled
        expr: |
          last_over_time((max without (instance, pod, node, prometheus_replica, phase) (
            openshift_upgrade_stall_seconds{phase="control_plane"}
            unless openshift_upgrade_stall_seconds > 0 < 5 * 60
          ))[1d:1m]) > 0
        labels:
          severity: critical
        annotations:
          cluster: &cluster >-
            {{ $own := "" }}{{ range $k, $v := $labels }}{{ if ne $k "operator" }}{{ $own = printf "%s%s=%q," $own $k $v }}{{ end }}{{ end -}}
            {{ $name := "" }}{{ range printf `last_over_time(openshift_upgrade_cluster_info{%s}[1d])` $own | query }}{{ $name = or .Labels.name $name .Labels.id }}{{ end -}}
            {{ with or $labels.cluster $labels.cluster_name $externalLabels.cluster $externalLabels.cluster_name $name }}{{ . }}{{ end }}
          summary: &summary >-
            {{ $own := "" }}{{ range $k, $v := $labels }}{{ $own = printf "%s%s=%q," $own $k $v }}{{ end -}}
            {{ $name := "" }}{{ range printf `last_over_time(openshift_upgrade_cluster_info{%s}[1d])` $own | query }}{{ $name = or .Labels.name $name .Labels.id }}{{ end -}}
            {{ with or $labels.cluster $labels.cluster_name $externalLabels.cluster $externalLabels.cluster_name $name }}Cluster {{ . }}: {{ end -}}
            {{ range printf `topk(1, max_over_time(timestamp(openshift_upgrade_alert_info{%s})[1d:1m]))` $own | query -}}
            {{ .Labels.summary }}{{ else }}The upgrade is making no progress{{ end }}
          description: &description >-
            {{ $own := "" }}{{ range $k, $v := $labels }}{{ $own = printf "%s%s=%q," $own $k $v }}{{ end -}}
            {{ range printf `floor(time() - max(openshift_upgrade_last_progress_timestamp_seconds{%s}))` $own | query -}}
            Last progress {{ .Value | humanizeDuration }} ago. {{ end -}}
            {{ range printf `topk(1, max_over_time(timestamp(openshift_upgrade_alert_info{%s})[1d:1m]))` $own | query -}}
            {{ .Labels.description }}{{ with .Labels.remedy }} Remedy: {{ . }}{{ end }}{{ else }}Run `openshift-upgrade-exporter status`.{{ end }}

      - alert: OpenShiftUpgradeStalled
        expr: |
          last_over_time((max without (instance, pod, node, prometheus_replica, phase) (
            openshift_upgrade_stall_seconds{phase!="control_plane"}
            unless ignoring (phase) openshift_upgrade_stall_seconds{phase!="control_plane"} > 0 < 5 * 60
          ))[1d:1m]) > 0
        labels:
          severity: warning
        annotations:
          cluster: *cluster
          summary: *summary
          description: *description

      # The verdicts `stalled` and `unknown` keep the last value, so this lasts until the upgrade moves again.
      - alert: OpenShiftUpgradeSlow
        expr: |
          last_over_time((max without (instance, pod, node, prometheus_replica, verdict) (
            openshift_upgrade_verdict{verdict="slow"}
            unless ignoring (verdict) openshift_upgrade_verdict{verdict=~"unknown|stalled"} == 1
          ))[1d:1m]) == 1
        for: 5m
        labels:
          severity: warning
        annotations:
          cluster: *cluster
          summary: *summary
          description: *description

      # The cluster retries, so a failed download gets time to succeed. The verdict cannot be used: it is about the
      # release before, for as long as that one rolls.
      - alert: OpenShiftUpgradeReleaseRefused
        expr: |
          last_over_time((
            max without (instance, pod, node, prometheus_replica, kind, subject) (openshift_upgrade_finding{kind="release_refused"})
            or
            0 * max without (instance, pod, node, prometheus_replica, phase) (openshift_upgrade_phase)
          )[10m:15s]) == 1
        for: 10m
        labels:
          severity: warning
        annotations:
          cluster: *cluster
          summary: An OpenShift cluster refuses the requested release.
          description: >-
            {{ $own := "" }}{{ range $k, $v := $labels }}{{ $own = printf "%s%s=%q," $own $k $v }}{{ end -}}
            {{ range printf `topk(1, timestamp(openshift_upgrade_alert_info{%sverdict="refused"}))` $own | query -}}
            {{ .Labels.description }}{{ with .Labels.remedy }} Remedy: {{ . }}{{ end }}{{ else }}The cluster keeps retrying, so the update may start unattended. Run `oc adm upgrade` for the reason.{{ end }}

      # machine-config and the ClusterVersion report failure on slow but healthy masters, and network is Progressing
      # for as long as nodes reboot; OpenShiftUpgradeStalled covers those. Age counts from the upgrade's start at most.
      # Only operators of the release have an `awaited` series, be it 0 or 1.
      - alert: OpenShiftUpgradeOperatorStuck
        expr: |
          last_over_time((max without (instance, pod, node, prometheus_replica, condition) (
            openshift_upgrade_stuck_condition_seconds{condition=~"Available|Degraded", operator!="machine-config"} > 40 * 60
            and ignoring (condition) openshift_upgrade_operator_awaited
            and ignoring (operator, condition) time() - openshift_upgrade_start_timestamp_seconds > 40 * 60
            and ignoring (operator, condition, phase) openshift_upgrade_phase{phase=~"control_plane|workers"} == 1
            and ignoring (operator, condition, verdict) openshift_upgrade_verdict{verdict=~"ok|slow|stalled"} == 1
          ))[5m:15s])
        for: 10m
        labels:
          severity: warning
        annotations:
          cluster: *cluster
          summary: An operator is unhealthy during an OpenShift upgrade.
          description: >-
            {{ $labels.operator }} has been Degraded or unavailable for {{ $value | humanizeDuration }}.
            Run `oc describe clusteroperator {{ $labels.operator }}`.

      - alert: OpenShiftUpgradeVersionRegressed
        expr: |
          last_over_time((max without (instance, pod, node, prometheus_replica, kind, subject) (
            openshift_upgrade_finding{kind="version_regressed"}
          ))[10m:15s])
        for: 5m
        labels:
          severity: warning
        annotations:
          cluster: *cluster
          summary: An operator's version went backward during an OpenShift upgrade.
          description: >-
            {{ $own := "" }}{{ range $k, $v := $labels }}{{ $own = printf "%s%s=%q," $own $k $v }}{{ end -}}
            {{ range printf `max by (subject) (last_over_time(openshift_upgrade_finding{%skind="version_regressed"}[15m]))` $own | query | sortByLabel "subject" -}}
            {{ . | label "subject" }} reached the target version and went back.
            {{ end }}Look for an old pod that is still running: `oc get pods -A -o wide --sort-by .metadata.creationTimestamp`

      # PDBs hold healthy drains for minutes, while replacement pods start, and one such drain may follow another.
      - alert: OpenShiftUpgradeDrainBlocked
        expr: |
          last_over_time((max without (instance, pod, node, prometheus_replica, drained_node) (
            openshift_upgrade_blocked_drain_seconds >= 25 * 60
          ))[10m:15s])
        labels:
          severity: warning
        annotations:
          cluster: *cluster
          summary: The drain of an OpenShift node seems to be blocked.
          description: >-
            {{ $own := "" }}{{ range $k, $v := $labels }}{{ $own = printf "%s%s=%q," $own $k $v }}{{ end -}}
            {{ range printf `max by (drained_node) (last_over_time(openshift_upgrade_blocked_drain_seconds{%s}[10m])) >= 25 * 60` $own | query | sortByLabel "drained_node" -}}
            The drain of node {{ .Labels.drained_node }} has been held up for {{ .Value | humanizeDuration }}.
            {{ end }}The drain retries forever and forces nothing.
            {{- range printf `max by (subject) (last_over_time(openshift_upgrade_finding{%skind="drain_blocked"}[10m]))` $own | query | sortByLabel "subject" }}
            Check {{ .Labels.subject }}: `oc get poddisruptionbudgets,pods -n {{ reReplaceAll "/.*" "" .Labels.subject }} -o wide`{{ end }}

      - alert: OpenShiftUpgradePoolsPaused
        expr: |
          last_over_time((max without (instance, pod, node, prometheus_replica) (
            time() - openshift_upgrade_last_progress_timestamp_seconds > 2 * 24 * 3600
            and ignoring (verdict) openshift_upgrade_verdict{verdict="paused"} == 1
          ))[10m:15s])
        for: 5m
        labels:
          severity: warning
        annotations:
          cluster: *cluster
          summary: Pools have been left paused for days after an OpenShift upgrade.
          description: >-
            {{ $own := "" }}{{ range $k, $v := $labels }}{{ $own = printf "%s%s=%q," $own $k $v }}{{ end -}}
            {{ range printf `max by (subject) (last_over_time(openshift_upgrade_finding{%skind="pool_paused"}[10m]))` $own | query | sortByLabel "subject" -}}
            Pool {{ . | label "subject" }} is paused on the old release.
            {{ end }}The rest of the upgrade ended {{ $value | humanizeDuration }} ago. Run `oc get machineconfigpools`.

      # Paused pools can last for weeks, which is too long to mute other alerts.
      - alert: OpenShiftUpgradeInProgress
        expr: |
          last_over_time((max without (instance, pod, node, prometheus_replica) (
            sum without (phase) (openshift_upgrade_phase{phase=~"control_plane|workers"})
            * sum without (verdict) (openshift_upgrade_verdict{verdict=~"ok|slow|stalled"})
            unless ignoring (verdict) openshift_upgrade_verdict{verdict="unknown"} == 1
          ))[10m:15s]) == 1
        labels:
          severity: info
        annotations:
          cluster: *cluster
          summary: An OpenShift upgrade is in progress.
          description: This alert needs no action. It exists to inhibit alerts that are normal during an upgrade.

      # Nobody is woken for it: it is for the days before a window.
      - alert: OpenShiftUpgradeWouldStall
        expr: |
          last_over_time((max without (instance, pod, node, prometheus_replica, readiness) (
            openshift_upgrade_readiness{readiness="blocked"}
            or ignoring (readiness) 0 * sum without (phase) (openshift_upgrade_phase)
          ))[10m:15s]) == 1
        for: 30m
        labels:
          severity: info
        annotations:
          cluster: *cluster
          summary: The next upgrade of an OpenShift cluster would stall.
          description: >-
            {{ $own := "" }}{{ range $k, $v := $labels }}{{ $own = printf "%s%s=%q," $own $k $v }}{{ end -}}
            {{ range printf `max by (kind, subject) (last_over_time(openshift_upgrade_readiness_finding{%seffect="stalls"}[10m]))` $own | query | sortByLabel "subject" -}}
            It would stall on {{ .Labels.subject }} ({{ .Labels.kind }}).
            {{ end }}Run `openshift-upgrade-exporter preflight` for the remedies.

  - name: openshift-upgrade-exporter
    rules:
      - alert: OpenShiftUpgradeExporterBlind
        expr: |
          last_over_time((min without (resource) (max without (instance, pod, node, prometheus_replica) (
            openshift_upgrade_exporter_source_up
          )))[10m:15s]) == 0
        for: 10m
        labels:
          severity: warning
        annotations:
          cluster: *cluster
          summary: The upgrade exporter cannot read its cluster.
          description: >-
            {{ $own := "" }}{{ range $k, $v := $labels }}{{ $own = printf "%s%s=%q," $own $k $v }}{{ end -}}
            {{ range printf `max by (resource) (last_over_time(openshift_upgrade_exporter_source_up{%s}[10m])) == 0` $own | query | sortByLabel "resource" -}}
            The exporter cannot read {{ . | label "resource" }}.
            {{ end }}A new stall may go unreported. Its log names the cause.

      # A healthy single node loses its API twice, for about five minutes each time. A replica that sees the cluster reports 0.
      - alert: OpenShiftUpgradeExporterBlind
        expr: |
          last_over_time((min without (instance, pod, node, prometheus_replica) (
            openshift_upgrade_control_plane_unseen_seconds
          ))[1d:1m]) >= 30 * 60
        labels:
          severity: critical
        annotations:
          cluster: *cluster
          summary: An OpenShift cluster disappeared while its control plane was updating.
          description: >-
            {{ $own := "" }}{{ range $k, $v := $labels }}{{ $own = printf "%s%s=%q," $own $k $v }}{{ end -}}
            The exporter has not been able to read the cluster for {{ $value | humanizeDuration }}.
            {{ range printf `topk(1, max_over_time(timestamp(openshift_upgrade_last_step_info{%s})[1d:1m]))` $own | query -}}
            Last known step: {{ .Labels.step }} {{ end -}}
            Check the consoles of its control-plane nodes, and run `oc get nodes`.

      - alert: OpenShiftUpgradeExporterNotRecording
        expr: |
          last_over_time((max without (instance, pod, node, prometheus_replica) (
            openshift_upgrade_exporter_recording_up
          ))[10m:15s]) == 0
        for: 15m
        labels:
          severity: warning
        annotations:
          cluster: *cluster
          summary: The upgrade exporter cannot save its state or its recording.
          description: >-
            Stalls are still reported, but a restart may forget one, and the post-mortem may have a gap. The exporter's log names the cause.

      # `absent` alone stays silent when one of several clusters vanishes; here it covers an exporter never seen at all.
      - alert: OpenShiftUpgradeExporterGone
        expr: |
          (
            group without (instance, pod, node, prometheus_replica, verdict) (last_over_time(openshift_upgrade_verdict{verdict="ok"}[1d]))
            unless
            group without (instance, pod, node, prometheus_replica, verdict) (last_over_time(openshift_upgrade_verdict{verdict="ok"}[10m]))
          )
          or
          group without (verdict) (absent_over_time(openshift_upgrade_verdict{verdict="ok"}[1d]))
        for: 5m
        labels:
          severity: warning
        annotations:
          cluster: *cluster
          summary: The upgrade exporter is gone.
          description: >-
            The exporter has not been scraped for 15 minutes, so a stalled upgrade would go unreported.

      # Thirty minutes in all: a single bare-metal node takes over fifteen to reboot, exporter and all.
      - alert: OpenShiftUpgradeExporterGone
        expr: |
          last_over_time((max without (instance, pod, node, prometheus_replica, phase) (
            openshift_upgrade_phase{phase="control_plane"}
          ))[1d:2m]) == 1
          unless
          group without (instance, pod, node, prometheus_replica, verdict) (last_over_time(openshift_upgrade_verdict{verdict="ok"}[25m]))
        for: 5m
        labels:
          severity: critical
        annotations:
          cluster: *cluster
          summary: The upgrade exporter went silent in the middle of a control-plane upgrade.
          description: >-
            The exporter has not been scraped for 30 minutes. The upgrade may have taken down the cluster or its monitoring.
            Run `oc get nodes`.

  # Fires only where one Prometheus holds several clusters.
  - name: openshift-upgrade-fleet
    rules:
      # A cluster whose workers alone have stalled is not stalled on the operator that it awaits.
      - alert: OpenShiftUpgradeWaveStalled
        expr: |
          last_over_time((count by (operator, target) (max without (instance, pod, node, prometheus_replica, from) (
            (
              openshift_upgrade_operator_awaited == 1
              and ignoring (operator, verdict) openshift_upgrade_verdict{verdict="stalled"} == 1
              unless ignoring (operator, phase) openshift_upgrade_stall_seconds{phase="control_plane"} == 0
            )
            * ignoring (operator, from, target) group_left (target)
            (topk without (from, target) (1, timestamp(openshift_upgrade_info)) > bool 0)
          )) >= 3)[5m:1m])
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: Several clusters have stalled on the same operator and release. Halt the wave.
          description: >-
            {{ $value }} clusters have stalled on {{ $labels.operator }} while upgrading to {{ $labels.target }}.
            Start no more upgrades to that release until the cause is known.

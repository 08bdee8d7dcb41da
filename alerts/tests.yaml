# promtool test rules alerts/tests.yaml
#
# Samples are a minute apart. In each test cluster `a` should fire, and the others are near misses.
rule_files: [rules.yaml]
evaluation_interval: 1m

tests:
  - name: a stall seen by two replicas pages once, at the first evaluation, in the newest words
    interval: 1m
    input_series:
      - series: 'openshift_upgrade_stall_seconds{cluster="a", pod="p1", phase="control_plane"}'
        values: 3000+60x10 0x5
      - series: 'openshift_upgrade_stall_seconds{cluster="a", pod="p2", phase="control_plane"}'
        values: 3000+60x10 0x5
      - series: 'openshift_upgrade_stall_seconds{cluster="a", pod="p1", phase="workers"}'
        values: 0x16
      - series: 'openshift_upgrade_last_progress_timestamp_seconds{cluster="a", pod="p1"}'
        values: -6000x16
      # No staleness marker ends the first.
      - series: 'openshift_upgrade_alert_info{cluster="a", pod="p1", summary="Stalled first", description="Because of this."}'
        values: 1x3
      - series: 'openshift_upgrade_alert_info{cluster="a", pod="p1", summary="Stalled then", description="Because of that."}'
        values: _x4 1x6
      - series: 'openshift_upgrade_stall_seconds{cluster="b", pod="p1", phase="control_plane"}'
        values: 0 1+60x4 0x10
      - series: 'openshift_upgrade_alert_info{cluster="b", pod="p1", summary="Another cluster", description="Another cause."}'
        values: _ 1x4
    alert_rule_test:
      - alertname: OpenShiftUpgradeStalled
        eval_time: 0m
        exp_alerts:
          - exp_labels: {cluster: a, severity: critical}
            exp_annotations:
              cluster: a
              summary: "Cluster a: Stalled first"
              description: Last progress 1h 40m 0s ago. Because of this.
      - alertname: OpenShiftUpgradeStalled
        eval_time: 5m
        exp_alerts:
          - exp_labels: {cluster: a, severity: critical}
            exp_annotations:
              cluster: a
              summary: "Cluster a: Stalled then"
              description: Last progress 1h 45m 0s ago. Because of that.
      - alertname: OpenShiftUpgradeStalled
        eval_time: 11m
        exp_alerts: []

  - name: a page, its words and the exporter's name for the cluster outlast a new pod and hours without news
    interval: 1m
    input_series:
      - series: 'openshift_upgrade_stall_seconds{pod="p1", phase="control_plane"}'
        values: 300+60x2 stale
      - series: 'openshift_upgrade_alert_info{pod="p1", summary="Stalled", description="Because."}'
        values: 1x2 stale
      - series: 'openshift_upgrade_cluster_info{pod="p1", name="east", id="one"}'
        values: 1x2 stale
      - series: 'openshift_upgrade_cluster_info{pod="p2", id="one"}'
        values: _x5 1x200
      - series: 'openshift_upgrade_stall_seconds{pod="p2", phase="control_plane"}'
        values: _x190 1+60x9 0x5
    promql_expr_test:
      - expr: count_over_time(ALERTS{alertname="OpenShiftUpgradeStalled", alertstate="firing"}[4h])
        eval_time: 205m
        exp_samples:
          - labels: '{alertname="OpenShiftUpgradeStalled", alertstate="firing", severity="critical"}'
            value: 200
    alert_rule_test:
      - alertname: OpenShiftUpgradeStalled
        eval_time: 192m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {cluster: east, summary: "Cluster east: Stalled", description: Because.}

  - name: a stall of workers is a warning, on a hub that collects every five minutes and has an external label
    interval: 5m
    external_labels: {cluster_name: prod-east}
    input_series:
      - series: 'openshift_upgrade_stall_seconds{phase="workers"}'
        values: 0 400+300x5
      - series: 'openshift_upgrade_stall_seconds{phase="requested"}'
        values: 0x6
      - series: 'openshift_upgrade_stall_seconds{phase="control_plane"}'
        values: 0x6
    alert_rule_test:
      - alertname: OpenShiftUpgradeStalled
        eval_time: 4m
        exp_alerts: []
      - alertname: OpenShiftUpgradeStalled
        eval_time: 24m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              cluster: prod-east
              summary: "Cluster prod-east: The upgrade is making no progress"
              description: Run `openshift-upgrade-exporter status`.

  - name: slow warns once it has lasted, and holds through the stall that follows, but a stall alone does not raise it
    interval: 1m
    input_series:
      - series: 'openshift_upgrade_verdict{cluster="a", verdict="slow"}'
        values: 0x9 1x14 0x60
      - series: 'openshift_upgrade_verdict{cluster="a", verdict="stalled"}'
        values: 0x24 1x49 0x10
      - series: 'openshift_upgrade_alert_info{cluster="a", summary="Slow", description="Because."}'
        values: _x10 1x64
      - series: 'openshift_upgrade_verdict{cluster="b", verdict="slow"}'
        values: 0x9 1x3 0x70
      - series: 'openshift_upgrade_verdict{cluster="c", verdict="slow"}'
        values: 0x85
      - series: 'openshift_upgrade_verdict{cluster="c", verdict="stalled"}'
        values: 0x24 1x60
    alert_rule_test:
      - alertname: OpenShiftUpgradeSlow
        eval_time: 14m
        exp_alerts: []
      - alertname: OpenShiftUpgradeSlow
        eval_time: 74m
        exp_alerts:
          - exp_labels: {cluster: a, severity: warning}
            exp_annotations: {cluster: a, summary: "Cluster a: Slow", description: Because.}
      - alertname: OpenShiftUpgradeSlow
        eval_time: 75m
        exp_alerts: []

  - name: a refusal gets ten minutes of retries, in any phase
    interval: 1m
    input_series:
      - series: 'openshift_upgrade_finding{cluster="a", pod="p1", kind="release_refused", subject="4.20.2"}'
        values: 1x15
      - series: 'openshift_upgrade_phase{cluster="a", pod="p1", phase="workers"}'
        values: 1x15
      - series: 'openshift_upgrade_alert_info{cluster="a", pod="p1", verdict="refused", description="It cannot be verified."}'
        values: 1x15
      - series: 'openshift_upgrade_finding{cluster="b", pod="p1", kind="release_refused", subject="4.20.2"}'
        values: 1x8 stale
      - series: 'openshift_upgrade_phase{cluster="b", pod="p1", phase="requested"}'
        values: 1x15
    alert_rule_test:
      - alertname: OpenShiftUpgradeReleaseRefused
        eval_time: 9m
        exp_alerts: []
      - alertname: OpenShiftUpgradeReleaseRefused
        eval_time: 10m
        exp_alerts:
          - exp_labels: {cluster: a, severity: warning}
            exp_annotations:
              cluster: a
              summary: An OpenShift cluster refuses the requested release.
              description: It cannot be verified.

  - name: an old fault counts from the upgrade's start, and not in an install, on machine-config or on a third party
    interval: 1m
    input_series:
      - series: 'openshift_upgrade_operator_awaited{cluster="a", pod="p1", operator="console"}'
        values: 0x60
      - series: 'openshift_upgrade_operator_awaited{cluster="b", pod="p1", operator="console"}'
        values: 0x60
      - series: 'openshift_upgrade_operator_awaited{cluster="c", pod="p1", operator="machine-config"}'
        values: 0x60
      - series: 'openshift_upgrade_operator_awaited{cluster="d", pod="p1", operator="network"}'
        values: 0x60
      - series: 'openshift_upgrade_stuck_condition_seconds{cluster="a", pod="p1", operator="aro", condition="Degraded"}'
        values: 86400+60x60
      - series: 'openshift_upgrade_stuck_condition_seconds{cluster="a", pod="p1", operator="console", condition="Degraded"}'
        values: 86400+60x60
      - series: 'openshift_upgrade_start_timestamp_seconds{cluster="a", pod="p1"}'
        values: 0x60
      - series: 'openshift_upgrade_phase{cluster="a", pod="p1", phase="control_plane"}'
        values: 1x60
      - series: 'openshift_upgrade_verdict{cluster="a", pod="p1", verdict="ok"}'
        values: 1x60
      - series: 'openshift_upgrade_stuck_condition_seconds{cluster="b", pod="p1", operator="console", condition="Degraded"}'
        values: 86400+60x60
      - series: 'openshift_upgrade_start_timestamp_seconds{cluster="b", pod="p1"}'
        values: 0x60
      - series: 'openshift_upgrade_phase{cluster="b", pod="p1", phase="installing"}'
        values: 1x60
      - series: 'openshift_upgrade_verdict{cluster="b", pod="p1", verdict="ok"}'
        values: 1x60
      - series: 'openshift_upgrade_stuck_condition_seconds{cluster="c", pod="p1", operator="machine-config", condition="Degraded"}'
        values: 86400+60x60
      - series: 'openshift_upgrade_start_timestamp_seconds{cluster="c", pod="p1"}'
        values: 0x60
      - series: 'openshift_upgrade_phase{cluster="c", pod="p1", phase="control_plane"}'
        values: 1x60
      - series: 'openshift_upgrade_verdict{cluster="c", pod="p1", verdict="ok"}'
        values: 1x60
      - series: 'openshift_upgrade_stuck_condition_seconds{cluster="d", pod="p1", operator="network", condition="Progressing"}'
        values: 86400+60x60
      - series: 'openshift_upgrade_start_timestamp_seconds{cluster="d", pod="p1"}'
        values: 0x60
      - series: 'openshift_upgrade_phase{cluster="d", pod="p1", phase="workers"}'
        values: 1x60
      - series: 'openshift_upgrade_verdict{cluster="d", pod="p1", verdict="ok"}'
        values: 1x60
    alert_rule_test:
      - alertname: OpenShiftUpgradeOperatorStuck
        eval_time: 49m
        exp_alerts: []
      - alertname: OpenShiftUpgradeOperatorStuck
        eval_time: 52m
        exp_alerts:
          - exp_labels: {cluster: a, operator: console, severity: warning}
            exp_annotations:
              cluster: a
              summary: An operator is unhealthy during an OpenShift upgrade.
              description: >-
                console has been Degraded or unavailable for 1d 0h 52m 0s. Run `oc describe
                clusteroperator console`.

  - name: a version that goes backward warns
    interval: 1m
    input_series:
      - series: 'openshift_upgrade_finding{cluster="a", pod="p1", kind="version_regressed", subject="cloud-credential"}'
        values: 1x10
      - series: 'openshift_upgrade_finding{cluster="b", pod="p1", kind="previous_incomplete", subject="4.19.9"}'
        values: 1x10
    alert_rule_test:
      - alertname: OpenShiftUpgradeVersionRegressed
        eval_time: 4m
        exp_alerts: []
      - alertname: OpenShiftUpgradeVersionRegressed
        eval_time: 5m
        exp_alerts:
          - exp_labels: {cluster: a, severity: warning}
            exp_annotations:
              cluster: a
              summary: An operator's version went backward during an OpenShift upgrade.
              description: >-
                cloud-credential reached the target version and went back. Look for an old pod that is
                still running: `oc get pods -A -o wide --sort-by .metadata.creationTimestamp`

  - name: a budget may hold one drain after another, but none for long
    interval: 1m
    input_series:
      - series: 'openshift_upgrade_finding{cluster="a", pod="p1", kind="drain_blocked", subject="payments/ledger"}'
        values: 1x30
      - series: 'openshift_upgrade_blocked_drain_seconds{cluster="a", pod="p1", drained_node="master-1"}'
        values: 300+60x30
      - series: 'openshift_upgrade_finding{cluster="b", pod="p1", kind="drain_blocked", subject="shop/db"}'
        values: 1x30
      - series: 'openshift_upgrade_blocked_drain_seconds{cluster="b", pod="p1", drained_node="worker-0"}'
        values: 300+60x12 stale
      - series: 'openshift_upgrade_blocked_drain_seconds{cluster="b", pod="p1", drained_node="worker-1"}'
        values: _x10 300+60x12 stale
    alert_rule_test:
      - alertname: OpenShiftUpgradeDrainBlocked
        eval_time: 19m
        exp_alerts: []
      - alertname: OpenShiftUpgradeDrainBlocked
        eval_time: 20m
        exp_alerts:
          - exp_labels: {cluster: a, severity: warning}
            exp_annotations:
              cluster: a
              summary: The drain of an OpenShift node seems to be blocked.
              description: >-
                The drain of node master-1 has been held up for 25m 0s. The drain retries forever and forces nothing.
                Check payments/ledger: `oc get poddisruptionbudgets,pods -n payments -o wide`

  - name: pools may stay paused for a day but not for days
    interval: 1m
    input_series:
      - series: 'openshift_upgrade_verdict{cluster="a", pod="p1", verdict="paused"}'
        values: 1x20
      - series: 'openshift_upgrade_last_progress_timestamp_seconds{cluster="a", pod="p1"}'
        values: -172800x20
      - series: 'openshift_upgrade_finding{cluster="a", pod="p1", kind="pool_paused", subject="worker"}'
        values: 1x20
      - series: 'openshift_upgrade_verdict{cluster="b", pod="p1", verdict="paused"}'
        values: 1x20
      - series: 'openshift_upgrade_last_progress_timestamp_seconds{cluster="b", pod="p1"}'
        values: -86400x20
    alert_rule_test:
      - alertname: OpenShiftUpgradePoolsPaused
        eval_time: 4m
        exp_alerts: []
      - alertname: OpenShiftUpgradePoolsPaused
        eval_time: 10m
        exp_alerts:
          - exp_labels: {cluster: a, severity: warning}
            exp_annotations:
              cluster: a
              summary: Pools have been left paused for days after an OpenShift upgrade.
              description: >-
                Pool worker is paused on the old release. The rest of the upgrade ended 2d 0h 10m 0s ago.
                Run `oc get machineconfigpools`.

  - name: in progress holds from control plane to workers, and not for installs or paused pools
    interval: 1m
    input_series:
      - series: 'openshift_upgrade_phase{cluster="a", pod="p1", phase="control_plane"}'
        values: 0 1x4 0x5
      - series: 'openshift_upgrade_phase{cluster="a", pod="p1", phase="workers"}'
        values: 0x5 1x4
      - series: 'openshift_upgrade_verdict{cluster="a", pod="p1", verdict="ok"}'
        values: 1x10
      - series: 'openshift_upgrade_phase{cluster="b", pod="p1", phase="installing"}'
        values: 1x10
      - series: 'openshift_upgrade_phase{cluster="b", pod="p1", phase="control_plane"}'
        values: 0x10
      - series: 'openshift_upgrade_verdict{cluster="b", pod="p1", verdict="ok"}'
        values: 1x10
      - series: 'openshift_upgrade_phase{cluster="c", pod="p1", phase="workers"}'
        values: 1x10
      - series: 'openshift_upgrade_verdict{cluster="c", pod="p1", verdict="ok"}'
        values: 0x10
      - series: 'openshift_upgrade_verdict{cluster="c", pod="p1", verdict="paused"}'
        values: 1x10
    alert_rule_test:
      - alertname: OpenShiftUpgradeInProgress
        eval_time: 0m
        exp_alerts: []
      - alertname: OpenShiftUpgradeInProgress
        eval_time: 8m
        exp_alerts:
          - exp_labels: {cluster: a, severity: info}
            exp_annotations:
              cluster: a
              summary: An OpenShift upgrade is in progress.
              description: >-
                This alert needs no action. It exists to inhibit alerts that are normal during an upgrade.

  - name: blind means every replica, for longer than an API restart
    interval: 1m
    input_series:
      - series: 'openshift_upgrade_exporter_source_up{cluster="a", pod="p1", resource="clusteroperators"}'
        values: 0x15
      - series: 'openshift_upgrade_exporter_source_up{cluster="a", pod="p1", resource="nodes"}'
        values: 1x15
      - series: 'openshift_upgrade_exporter_source_up{cluster="b", pod="p1", resource="nodes"}'
        values: 0x15
      - series: 'openshift_upgrade_exporter_source_up{cluster="b", pod="p2", resource="nodes"}'
        values: 1x15
      - series: 'openshift_upgrade_exporter_source_up{cluster="c", pod="p1", resource="nodes"}'
        values: 0x5 1x10
    alert_rule_test:
      - alertname: OpenShiftUpgradeExporterBlind
        eval_time: 9m
        exp_alerts: []
      - alertname: OpenShiftUpgradeExporterBlind
        eval_time: 10m
        exp_alerts:
          - exp_labels: {cluster: a, severity: warning}
            exp_annotations:
              cluster: a
              summary: The upgrade exporter cannot read its cluster.
              description: >-
                The exporter cannot read clusteroperators. A new stall may go unreported. Its log names
                the cause.

  - name: a cluster that disappears in the control plane pages after 30 minutes, unless a replica sees it or it returns
    interval: 1m
    input_series:
      - series: 'openshift_upgrade_control_plane_unseen_seconds{cluster="a", pod="p1"}'
        values: 0+60x35 0x3
      - series: 'openshift_upgrade_last_step_info{cluster="a", pod="p1", step="Node sno was rebooting."}'
        values: 1x35
      - series: 'openshift_upgrade_control_plane_unseen_seconds{cluster="b", pod="p1"}'
        values: 0+60x35
      - series: 'openshift_upgrade_control_plane_unseen_seconds{cluster="b", pod="p2"}'
        values: 0x38
      - series: 'openshift_upgrade_control_plane_unseen_seconds{cluster="c", pod="p1"}'
        values: 0+60x5 0x19 0+60x5 0x6
    alert_rule_test:
      - alertname: OpenShiftUpgradeExporterBlind
        eval_time: 29m
        exp_alerts: []
      - alertname: OpenShiftUpgradeExporterBlind
        eval_time: 30m
        exp_alerts:
          - exp_labels: {cluster: a, severity: critical}
            exp_annotations:
              cluster: a
              summary: An OpenShift cluster disappeared while its control plane was updating.
              description: >-
                The exporter has not been able to read the cluster for 30m 0s. Last known step: Node sno was rebooting.
                Check the consoles of its control-plane nodes, and run `oc get nodes`.
      - alertname: OpenShiftUpgradeExporterBlind
        eval_time: 36m
        exp_alerts: []

  - name: one of several exporters going silent warns, and pages only in mid-upgrade
    interval: 1m
    input_series:
      - series: 'openshift_upgrade_verdict{cluster="a", pod="p1", verdict="ok"}'
        values: 1x10 stale
      - series: 'openshift_upgrade_phase{cluster="a", pod="p1", phase="control_plane"}'
        values: 1x10 stale
      - series: 'openshift_upgrade_verdict{cluster="b", pod="p1", verdict="ok"}'
        values: 1x5 stale
      - series: 'openshift_upgrade_phase{cluster="b", pod="p1", phase="control_plane"}'
        values: 1x5 stale
      - series: 'openshift_upgrade_verdict{cluster="b", pod="p2", verdict="ok"}'
        values: _x8 1x12 stale
      - series: 'openshift_upgrade_phase{cluster="b", pod="p2", phase="control_plane"}'
        values: _x8 1x5 0x6 stale
      - series: 'openshift_upgrade_verdict{cluster="c", pod="p1", verdict="ok"}'
        values: 1x10 _x8 1x50
      - series: 'openshift_upgrade_phase{cluster="c", pod="p1", phase="control_plane"}'
        values: 1x10 _x8 1x50
    alert_rule_test:
      - alertname: OpenShiftUpgradeExporterGone
        eval_time: 24m
        exp_alerts: []
      - alertname: OpenShiftUpgradeExporterGone
        eval_time: 27m
        exp_alerts:
          - exp_labels: {cluster: a, severity: warning}
            exp_annotations:
              cluster: a
              summary: The upgrade exporter is gone.
              description: >-
                The exporter has not been scraped for 15 minutes, so a stalled upgrade would go
                unreported.
      - alertname: OpenShiftUpgradeExporterGone
        eval_time: 55m
        exp_alerts:
          - exp_labels: {cluster: a, severity: warning}
            exp_annotations:
              cluster: a
              summary: The upgrade exporter is gone.
              description: >-
                The exporter has not been scraped for 15 minutes, so a stalled upgrade would go
                unreported.
          - exp_labels: {cluster: b, severity: warning}
            exp_annotations:
              cluster: b
              summary: The upgrade exporter is gone.
              description: >-
                The exporter has not been scraped for 15 minutes, so a stalled upgrade would go
                unreported.
          - exp_labels: {cluster: a, severity: critical}
            exp_annotations:
              cluster: a
              summary: The upgrade exporter went silent in the middle of a control-plane upgrade.
              description: >-
                The exporter has not been scraped for 30 minutes. The upgrade may have taken down the
                cluster or its monitoring. Run `oc get nodes`.

  - name: an exporter that was never scraped warns
    interval: 1m
    input_series:
      - series: up
        values: 0x10
    alert_rule_test:
      - alertname: OpenShiftUpgradeExporterGone
        eval_time: 4m
        exp_alerts: []
      - alertname: OpenShiftUpgradeExporterGone
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              cluster: ""
              summary: The upgrade exporter is gone.
              description: >-
                The exporter has not been scraped for 15 minutes, so a stalled upgrade would go unreported.

  - name: three clusters on one operator and release halt the wave; replicas and other releases do not count
    interval: 1m
    input_series:
      - series: 'openshift_upgrade_verdict{cluster="a", pod="p1", verdict="stalled"}'
        values: 1x15
      - series: 'openshift_upgrade_operator_awaited{cluster="a", pod="p1", operator="ingress"}'
        values: 1x15
      - series: 'openshift_upgrade_info{cluster="a", pod="p1", from="4.19.1", target="4.20.2"}'
        values: 1x15
      - series: 'openshift_upgrade_verdict{cluster="a", pod="p2", verdict="stalled"}'
        values: 1x15
      - series: 'openshift_upgrade_operator_awaited{cluster="a", pod="p2", operator="ingress"}'
        values: 1x15
      - series: 'openshift_upgrade_info{cluster="a", pod="p2", from="4.19.1", target="4.20.2"}'
        values: 1x15
      - series: 'openshift_upgrade_verdict{cluster="b", pod="p1", verdict="stalled"}'
        values: 1x15
      - series: 'openshift_upgrade_operator_awaited{cluster="b", pod="p1", operator="ingress"}'
        values: 1x15
      - series: 'openshift_upgrade_info{cluster="b", pod="p1", from="4.19.2", target="4.20.2"}'
        values: 1x15
      - series: 'openshift_upgrade_verdict{cluster="c", pod="p1", verdict="stalled"}'
        values: 1x15
      - series: 'openshift_upgrade_operator_awaited{cluster="c", pod="p1", operator="ingress"}'
        values: 1x15
      - series: 'openshift_upgrade_info{cluster="c", pod="p1", from="4.19.3", target="4.20.2"}'
        values: 1x15
      - series: 'openshift_upgrade_verdict{cluster="d", pod="p1", verdict="stalled"}'
        values: 1x15
      - series: 'openshift_upgrade_operator_awaited{cluster="d", pod="p1", operator="ingress"}'
        values: 1x15
      - series: 'openshift_upgrade_info{cluster="d", pod="p1", from="4.19.4", target="4.20.3"}'
        values: 1x15
      - series: 'openshift_upgrade_verdict{cluster="d", pod="p2", verdict="stalled"}'
        values: 1x15
      - series: 'openshift_upgrade_operator_awaited{cluster="d", pod="p2", operator="ingress"}'
        values: 1x15
      - series: 'openshift_upgrade_info{cluster="d", pod="p2", from="4.19.4", target="4.20.3"}'
        values: 1x15
      - series: 'openshift_upgrade_verdict{cluster="e", pod="p1", verdict="stalled"}'
        values: 1x15
      - series: 'openshift_upgrade_operator_awaited{cluster="e", pod="p1", operator="ingress"}'
        values: 1x15
      - series: 'openshift_upgrade_info{cluster="e", pod="p1", from="4.19.5", target="4.20.3"}'
        values: 1x15
      # Only the workers of this cluster have stalled.
      - series: 'openshift_upgrade_verdict{cluster="g", pod="p1", verdict="stalled"}'
        values: 1x15
      - series: 'openshift_upgrade_stall_seconds{cluster="g", pod="p1", phase="control_plane"}'
        values: 0x15
      - series: 'openshift_upgrade_operator_awaited{cluster="g", pod="p1", operator="ingress"}'
        values: 1x15
      - series: 'openshift_upgrade_info{cluster="g", pod="p1", from="4.19.5", target="4.20.2"}'
        values: 1x15
      # Through federation, a cluster that starts an upgrade has two of these for some minutes.
      - series: 'openshift_upgrade_info{cluster="f", pod="p1", from="4.19.1", target="4.19.5"}'
        values: 1x7
      - series: 'openshift_upgrade_info{cluster="f", pod="p1", from="4.19.5", target="4.20.2"}'
        values: _x8 1x7
    alert_rule_test:
      - alertname: OpenShiftUpgradeWaveStalled
        eval_time: 9m
        exp_alerts: []
      - alertname: OpenShiftUpgradeWaveStalled
        eval_time: 10m
        exp_alerts:
          - exp_labels: {operator: ingress, target: 4.20.2, severity: warning}
            exp_annotations:
              summary: Several clusters have stalled on the same operator and release. Halt the wave.
              description: >-
                3 clusters have stalled on ingress while upgrading to 4.20.2. Start no more upgrades to that release
                until the cause is known.

  - name: a cluster that would stall is noted after half an hour, and no longer once an upgrade runs
    interval: 1m
    input_series:
      - series: 'openshift_upgrade_readiness{cluster="a", pod="p1", readiness="blocked"}'
        values: 1x40 stale
      - series: 'openshift_upgrade_phase{cluster="a", pod="p1", phase="idle"}'
        values: 1x40 0x10
      - series: 'openshift_upgrade_readiness_finding{cluster="a", pod="p1", kind="node_unavailable", subject="worker-2", effect="stalls"}'
        values: 1x40 stale
      - series: 'openshift_upgrade_readiness_finding{cluster="a", pod="p1", kind="not_upgradeable", subject="version", effect="refuses"}'
        values: 1x40 stale
      - series: 'openshift_upgrade_readiness{cluster="b", pod="p1", readiness="blocked"}'
        values: 1x20 0x30
    alert_rule_test:
      - alertname: OpenShiftUpgradeWouldStall
        eval_time: 35m
        exp_alerts:
          - exp_labels: {cluster: a, severity: info}
            exp_annotations:
              cluster: a
              summary: The next upgrade of an OpenShift cluster would stall.
              description: >-
                It would stall on worker-2 (node_unavailable). Run `openshift-upgrade-exporter preflight`
                for the remedies.
      - alertname: OpenShiftUpgradeWouldStall
        eval_time: 42m
        exp_alerts: []

  - name: a recording that stays down is a ticket, and one that recovers is not
    interval: 1m
    input_series:
      - series: 'openshift_upgrade_exporter_recording_up{cluster="a", pod="p1"}'
        values: 0x30
      - series: 'openshift_upgrade_exporter_recording_up{cluster="b", pod="p1"}'
        values: 0x10 1x20
    alert_rule_test:
      - alertname: OpenShiftUpgradeExporterNotRecording
        eval_time: 14m
        exp_alerts: []
      - alertname: OpenShiftUpgradeExporterNotRecording
        eval_time: 16m
        exp_alerts:
          - exp_labels: {cluster: a, severity: warning}
            exp_annotations:
              cluster: a
              summary: The upgrade exporter cannot save its state or its recording.
              description: >-
                Stalls are still reported, but a restart may forget one, and the post-mortem may have a gap.
                The exporter's log names the cause.

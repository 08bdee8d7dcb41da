# promtool test rules alerts/tests.yaml
#
# Samples are a minute apart. In each test cluster `a` should fire, and the others are near misses.
rule_files: [rules.yaml]
evaluation_interval: 1m

tests:
  - name: a stall seen by two replicas pages once and names the whole chain
    interval: 1m
    input_series:
      - series: 'openshift_upgrade_verdict{cluster="a", pod="p1", verdict="stalled"}'
        values: 0x44 1x20 0x5
      - series: 'openshift_upgrade_phase{cluster="a", pod="p1", phase="control_plane"}'
        values: 1x70
      - series: 'openshift_upgrade_operator_awaited{cluster="a", pod="p1", operator="machine-config"}'
        values: 1x70
      - series: 'openshift_upgrade_verdict{cluster="a", pod="p2", verdict="stalled"}'
        values: 0x44 1x20 0x5
      - series: 'openshift_upgrade_phase{cluster="a", pod="p2", phase="control_plane"}'
        values: 1x70
      - series: 'openshift_upgrade_operator_awaited{cluster="a", pod="p2", operator="machine-config"}'
        values: 1x70
      - series: 'openshift_upgrade_info{cluster="a", pod="p1", from="4.19.14", target="4.20.2"}'
        values: 1x70
      - series: 'openshift_upgrade_last_progress_timestamp_seconds{cluster="a", pod="p1"}'
        values: 0x70
      - series: 'openshift_upgrade_operator_awaited{cluster="a", pod="p1", operator="etcd"}'
        values: 0x70
      - series: 'openshift_upgrade_pool_awaited{cluster="a", pod="p1", pool="master"}'
        values: 1x70
      # An earlier release and an earlier cause, which no staleness marker ended.
      - series: 'openshift_upgrade_info{cluster="a", pod="p1", from="4.19.2", target="4.19.14"}'
        values: 1x48
      - series: 'openshift_upgrade_cause_info{cluster="a", pod="p1", kind="node_slow", subject="master-1", reason="draining", next="oc get pods"}'
        values: _x30 1x18
      - series: 'openshift_upgrade_cause_info{cluster="a", pod="p1", kind="drain_blocked", subject="payments/ledger", reason="budget_at_zero", next="oc get poddisruptionbudgets,pods -n payments -o wide"}'
        values: _x49 1x15
      - series: 'openshift_upgrade_chain_info{cluster="a", pod="p1", chain="machine-config → pool master → node master-1 → budget payments/ledger"}'
        values: _x49 1x15
      - series: 'openshift_upgrade_verdict{cluster="b", pod="p1", verdict="stalled"}'
        values: 0x44 1x3 0x20
      - series: 'openshift_upgrade_phase{cluster="b", pod="p1", phase="control_plane"}'
        values: 1x70
      - series: 'openshift_upgrade_operator_awaited{cluster="b", pod="p1", operator="ingress"}'
        values: 1x70
    alert_rule_test:
      - alertname: OpenShiftUpgradeStalled
        eval_time: 49m
        exp_alerts: []
      - alertname: OpenShiftUpgradeStalled
        eval_time: 50m
        exp_alerts:
          - exp_labels: {cluster: a, severity: critical}
            exp_annotations:
              summary: An OpenShift upgrade has stalled in the control plane.
              description: >-
                Cluster a: The upgrade to 4.20.2 has stalled, with no progress for 50m 0s. Waiting on machine-config
                → pool master → node master-1 → budget payments/ledger. Cause: drain_blocked payments/ledger
                (budget_at_zero). Next: `oc get poddisruptionbudgets,pods -n payments -o wide`
              runbook_url: alerts/runbooks/OpenShiftUpgradeStalled.md
      - alertname: OpenShiftUpgradeStalled
        eval_time: 67m
        exp_alerts: []

  - name: a new pod neither delays the page nor, while it is blind, resolves it
    interval: 1m
    input_series:
      - series: 'openshift_upgrade_verdict{cluster="a", pod="p1", verdict="stalled"}'
        values: 1x2 stale
      - series: 'openshift_upgrade_phase{cluster="a", pod="p1", phase="control_plane"}'
        values: 1x2 stale
      - series: 'openshift_upgrade_verdict{cluster="a", pod="p2", verdict="stalled"}'
        values: _x5 0x9 1x10
      - series: 'openshift_upgrade_phase{cluster="a", pod="p2", phase="control_plane"}'
        values: _x15 1x10
    alert_rule_test:
      - alertname: OpenShiftUpgradeStalled
        eval_time: 4m
        exp_alerts: []
      - alertname: OpenShiftUpgradeStalled
        eval_time: 5m
        exp_alerts:
          - exp_labels: {cluster: a, severity: critical}
            exp_annotations:
              summary: An OpenShift upgrade has stalled in the control plane.
              description: >-
                Cluster a: The upgrade has stalled. Next: `oc describe clusterversion version`
              runbook_url: alerts/runbooks/OpenShiftUpgradeStalled.md
      - alertname: OpenShiftUpgradeStalled
        eval_time: 14m
        exp_alerts:
          - exp_labels: {cluster: a, severity: critical}
            exp_annotations:
              summary: An OpenShift upgrade has stalled in the control plane.
              description: >-
                Cluster a: The upgrade has stalled. Next: `oc describe clusterversion version`
              runbook_url: alerts/runbooks/OpenShiftUpgradeStalled.md
      - alertname: OpenShiftUpgradeStalled
        eval_time: 16m
        exp_alerts:
          - exp_labels: {cluster: a, severity: critical}
            exp_annotations:
              summary: An OpenShift upgrade has stalled in the control plane.
              description: >-
                Cluster a: The upgrade has stalled. Next: `oc describe clusterversion version`
              runbook_url: alerts/runbooks/OpenShiftUpgradeStalled.md

  - name: hours of unknown neither resolve a page nor raise one, and the next real verdict ends it
    interval: 1m
    input_series:
      - series: 'openshift_upgrade_verdict{cluster="a", verdict="stalled"}'
        values: 1x19 0x200
      - series: 'openshift_upgrade_verdict{cluster="a", verdict="unknown"}'
        values: 0x19 1x179 0x20
      - series: 'openshift_upgrade_phase{cluster="a", phase="control_plane"}'
        values: 1x220
      - series: 'openshift_upgrade_verdict{cluster="b", verdict="stalled"}'
        values: 0x220
      - series: 'openshift_upgrade_verdict{cluster="b", verdict="unknown"}'
        values: 0x19 1x179 0x20
      - series: 'openshift_upgrade_phase{cluster="b", phase="control_plane"}'
        values: 1x220
    promql_expr_test:
      - expr: count_over_time(ALERTS{alertname="OpenShiftUpgradeStalled", alertstate="firing"}[4h])
        eval_time: 210m
        exp_samples:
          - labels: '{alertname="OpenShiftUpgradeStalled", alertstate="firing", cluster="a", severity="critical"}'
            value: 195

  - name: an external label names the cluster, and its cause outlasts hours of unknown
    interval: 1m
    external_labels: {cluster_name: prod-east}
    input_series:
      - series: 'openshift_upgrade_verdict{verdict="stalled"}'
        values: 1x19 0x200
      - series: 'openshift_upgrade_verdict{verdict="unknown"}'
        values: 0x19 1x200
      - series: 'openshift_upgrade_phase{phase="control_plane"}'
        values: 1x220
      - series: 'openshift_upgrade_cause_info{kind="pod_failing", subject="a/b", reason="image_pull", next="oc describe pod -n a b"}'
        values: 1x19 stale
    alert_rule_test:
      - alertname: OpenShiftUpgradeStalled
        eval_time: 200m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: An OpenShift upgrade has stalled in the control plane.
              description: >-
                Cluster prod-east: The upgrade has stalled. Cause: pod_failing a/b (image_pull). Next: `oc describe pod
                -n a b`
              runbook_url: alerts/runbooks/OpenShiftUpgradeStalled.md

  - name: a stall of workers is a warning
    interval: 1m
    input_series:
      - series: 'openshift_upgrade_verdict{cluster="a", pod="p1", verdict="stalled"}'
        values: 1x10
      - series: 'openshift_upgrade_phase{cluster="a", pod="p1", phase="control_plane"}'
        values: 0x10
      - series: 'openshift_upgrade_phase{cluster="a", pod="p1", phase="workers"}'
        values: 1x10
      - series: 'openshift_upgrade_pool_awaited{cluster="a", pod="p1", pool="worker"}'
        values: 1x10
    alert_rule_test:
      - alertname: OpenShiftUpgradeStalled
        eval_time: 4m
        exp_alerts: []
      - alertname: OpenShiftUpgradeStalled
        eval_time: 5m
        exp_alerts:
          - exp_labels: {cluster: a, severity: warning}
            exp_annotations:
              summary: An OpenShift upgrade has stalled outside the control plane.
              description: >-
                Cluster a: The upgrade has stalled. Waiting on pool worker. Next: `oc describe clusterversion
                version`
              runbook_url: alerts/runbooks/OpenShiftUpgradeStalled.md

  - name: a hub that collects every five minutes pages too
    interval: 5m
    input_series:
      - series: 'openshift_upgrade_verdict{cluster="a", pod="p1", verdict="stalled"}'
        values: 0 1x5
      - series: 'openshift_upgrade_phase{cluster="a", pod="p1", phase="control_plane"}'
        values: 1x6
    alert_rule_test:
      - alertname: OpenShiftUpgradeStalled
        eval_time: 9m
        exp_alerts: []
      - alertname: OpenShiftUpgradeStalled
        eval_time: 24m
        exp_alerts:
          - exp_labels: {cluster: a, severity: critical}
            exp_annotations:
              summary: An OpenShift upgrade has stalled in the control plane.
              description: >-
                Cluster a: The upgrade has stalled. Next: `oc describe clusterversion version`
              runbook_url: alerts/runbooks/OpenShiftUpgradeStalled.md

  - name: slow warns once it has lasted, says on what, and marks a command that changes the cluster
    interval: 1m
    input_series:
      - series: 'openshift_upgrade_verdict{cluster="a", pod="p1", verdict="slow"}'
        values: 0x59 1x20
      - series: 'openshift_upgrade_info{cluster="a", pod="p1", target="4.20.2"}'
        values: 1x80
      - series: 'openshift_upgrade_cause_info{cluster="a", pod="p1", kind="pool_paused", subject="master", reason="paused", next="oc patch machineconfigpool master"}'
        values: _x60 1x20
      - series: 'openshift_upgrade_chain_info{cluster="a", pod="p1", chain="machine-config → pool master"}'
        values: _x60 1x20
      - series: 'openshift_upgrade_last_progress_timestamp_seconds{cluster="a", pod="p1"}'
        values: 0x80
      - series: 'openshift_upgrade_verdict{cluster="b", pod="p1", verdict="slow"}'
        values: 0x59 1x3 0x16
    alert_rule_test:
      - alertname: OpenShiftUpgradeSlow
        eval_time: 64m
        exp_alerts: []
      - alertname: OpenShiftUpgradeSlow
        eval_time: 75m
        exp_alerts:
          - exp_labels: {cluster: a, severity: warning}
            exp_annotations:
              summary: An OpenShift upgrade is slow.
              description: >-
                Cluster a: The upgrade to 4.20.2 is making no progress, and will count as stalled if that goes on.
                Waiting on machine-config → pool master. Cause: pool_paused master (paused). Next (it changes the
                cluster): `oc patch machineconfigpool master`
              runbook_url: alerts/runbooks/OpenShiftUpgradeSlow.md

  - name: a refusal gets ten minutes of retries, in any phase
    interval: 1m
    input_series:
      - series: 'openshift_upgrade_finding{cluster="a", pod="p1", kind="release_refused", subject="4.20.2"}'
        values: 1x15
      - series: 'openshift_upgrade_phase{cluster="a", pod="p1", phase="workers"}'
        values: 1x15
      - series: 'openshift_upgrade_cause_info{cluster="a", pod="p1", kind="release_refused", subject="4.20.2", reason="signature", next="oc adm upgrade"}'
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
              summary: An OpenShift cluster refuses the requested release.
              description: >-
                Cluster a: The upgrade to 4.20.2 was refused (signature). The cluster keeps retrying, so it may
                start unattended. Run `oc adm upgrade` for the reason.
              runbook_url: alerts/runbooks/OpenShiftUpgradeReleaseRefused.md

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
              summary: An operator is unhealthy during an OpenShift upgrade.
              description: >-
                Cluster a: console has been Degraded or unavailable for 1d 0h 52m 0s. Run `oc describe
                clusteroperator console`.
              runbook_url: alerts/runbooks/OpenShiftUpgradeOperatorStuck.md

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
              summary: An operator's version went backward during an OpenShift upgrade.
              description: >-
                Cluster a: cloud-credential reached the target version and went back. Look for an old pod that is
                still running: `oc get pods -A -o wide --sort-by .metadata.creationTimestamp`
              runbook_url: alerts/runbooks/OpenShiftUpgradeVersionRegressed.md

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
              summary: A disruption budget blocks the drain of an OpenShift node.
              description: >-
                Cluster a: Node master-1 has been draining for 25m 0s. The drain retries forever and forces nothing.
                It is blocked by payments/ledger: `oc get poddisruptionbudgets,pods -n payments -o wide`
              runbook_url: alerts/runbooks/OpenShiftUpgradeDrainBlocked.md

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
              summary: Pools have been left paused for days after an OpenShift upgrade.
              description: >-
                Cluster a: Pool worker is paused on the old release. The rest of the upgrade ended 2d 0h 10m 0s ago.
                Run `oc get machineconfigpools`.
              runbook_url: alerts/runbooks/OpenShiftUpgradePoolsPaused.md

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
              summary: An OpenShift upgrade is in progress.
              description: >-
                This alert needs no action. It exists to inhibit alerts that are normal during an upgrade.
              runbook_url: alerts/runbooks/OpenShiftUpgradeInProgress.md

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
              summary: The upgrade exporter cannot see its cluster.
              description: >-
                Cluster a: The exporter cannot read clusteroperators. A new stall may go unreported. Its log names
                the cause.
              runbook_url: alerts/runbooks/OpenShiftUpgradeExporterBlind.md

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
              summary: The upgrade exporter is gone.
              description: >-
                Cluster a: The exporter has not been scraped for 15 minutes, so a stalled upgrade would go
                unreported.
              runbook_url: alerts/runbooks/OpenShiftUpgradeExporterGone.md
      - alertname: OpenShiftUpgradeExporterGone
        eval_time: 55m
        exp_alerts:
          - exp_labels: {cluster: a, severity: warning}
            exp_annotations:
              summary: The upgrade exporter is gone.
              description: >-
                Cluster a: The exporter has not been scraped for 15 minutes, so a stalled upgrade would go
                unreported.
              runbook_url: alerts/runbooks/OpenShiftUpgradeExporterGone.md
          - exp_labels: {cluster: b, severity: warning}
            exp_annotations:
              summary: The upgrade exporter is gone.
              description: >-
                Cluster b: The exporter has not been scraped for 15 minutes, so a stalled upgrade would go
                unreported.
              runbook_url: alerts/runbooks/OpenShiftUpgradeExporterGone.md
          - exp_labels: {cluster: a, severity: critical}
            exp_annotations:
              summary: The upgrade exporter went silent in the middle of a control-plane upgrade.
              description: >-
                Cluster a: The exporter has not been scraped for 30 minutes. The upgrade may have taken down the
                cluster or its monitoring. Run `oc get nodes`.
              runbook_url: alerts/runbooks/OpenShiftUpgradeExporterGone.md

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
              summary: The upgrade exporter is gone.
              description: >-
                The exporter has not been scraped for 15 minutes, so a stalled upgrade would go unreported.
              runbook_url: alerts/runbooks/OpenShiftUpgradeExporterGone.md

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
              runbook_url: alerts/runbooks/OpenShiftUpgradeWaveStalled.md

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
              summary: The next upgrade of an OpenShift cluster would stall.
              description: >-
                Cluster a: It would stall on worker-2 (node_unavailable). Run `openshift-upgrade-exporter preflight`
                for the remedies.
              runbook_url: alerts/runbooks/OpenShiftUpgradeWouldStall.md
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
              summary: The upgrade exporter cannot save its state or its recording.
              description: >-
                Cluster a: Stalls are still reported, but a restart may forget one, and the post-mortem may have a gap.
                The exporter's log names the cause.
              runbook_url: alerts/runbooks/OpenShiftUpgradeExporterNotRecording.md

apiVersion: v1
kind: ConfigMap
metadata:
  name: observability-metrics-custom-allowlist
  namespace: upgrade-exporter
data:
  # With the platform-monitoring component, name this key metrics_list.yaml.
  uwl_metrics_list.yaml: |
    names:
      - openshift_upgrade_alert_info
      - openshift_upgrade_blocked_drain_seconds
      - openshift_upgrade_cause_info
      - openshift_upgrade_channel_info
      - openshift_upgrade_cluster_info
      - openshift_upgrade_control_plane_unseen_seconds
      - openshift_upgrade_estimated_completion_timestamp_seconds
      - openshift_upgrade_exporter_recording_up
      - openshift_upgrade_exporter_source_up
      - openshift_upgrade_finding
      - openshift_upgrade_info
      - openshift_upgrade_last_duration_seconds
      - openshift_upgrade_last_progress_timestamp_seconds
      - openshift_upgrade_last_stalled_seconds
      - openshift_upgrade_last_step_info
      - openshift_upgrade_operator_awaited
      - openshift_upgrade_patch_available
      - openshift_upgrade_phase
      - openshift_upgrade_progress_ratio
      - openshift_upgrade_readiness
      - openshift_upgrade_readiness_finding
      - openshift_upgrade_report_timestamp_seconds
      - openshift_upgrade_stall_seconds
      - openshift_upgrade_start_timestamp_seconds
      - openshift_upgrade_stuck_condition_seconds
      - openshift_upgrade_verdict

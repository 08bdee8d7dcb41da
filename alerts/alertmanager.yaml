# An example to merge into your own Alertmanager configuration. Replace the URLs, and `cluster` with your cluster
# label; with a single cluster and no such label it works as it is.
route:
  receiver: tickets
  group_by: [cluster, namespace, alertname]
  routes:
    - matchers: ['alertname = OpenShiftUpgradeInProgress']
      receiver: nobody
    - matchers: ['alertname =~ "OpenShiftUpgrade.+"', 'severity = critical']
      receiver: pager
      group_wait: 30s
      group_interval: 5m
      repeat_interval: 12h

inhibit_rules:
  # A critical alert mutes its own warning.
  - source_matchers: ['alertname =~ "OpenShiftUpgrade.+"', 'severity = critical']
    target_matchers: ['severity = warning']
    equal: [cluster, alertname]
  # The stall's text already names what these would.
  - source_matchers: ['alertname = OpenShiftUpgradeStalled']
    target_matchers: ['alertname =~ "OpenShiftUpgrade(Slow|OperatorStuck|DrainBlocked)"']
    equal: [cluster]
  # A blocked drain's ticket comes first, and says more than the one for the slowness that it causes.
  - source_matchers: ['alertname = OpenShiftUpgradeDrainBlocked']
    target_matchers: ['alertname = OpenShiftUpgradeSlow']
    equal: [cluster]
  # Platform warnings that a healthy upgrade raises. This rule works only in the main configuration: an
  # AlertmanagerConfig object cannot match another namespace's alerts.
  - source_matchers: ['alertname = OpenShiftUpgradeInProgress']
    target_matchers: ['alertname =~ "ClusterOperatorDegraded|ClusterOperatorFlapping|KubeNodeNotReady"', 'severity = warning']
    equal: [cluster]

receivers:
  - name: nobody
  - name: tickets
    webhook_configs:
      - url: https://tickets.example.com/hook
  - name: pager
    webhook_configs:
      - url: https://pager.example.com/hook

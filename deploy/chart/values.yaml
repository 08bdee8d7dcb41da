image:
  # Where you have put the image. None is published.
  repository: openshift-upgrade-exporter
  # The chart's own version, if empty.
  tag: ""
  # Replaces the tag. Use it in a disconnected cluster.
  digest: ""
  # Names of Secrets.
  pullSecrets: []

# What alerts and reports call this cluster. Without it they give its ID.
clusterName: ""

# As the flags --slow-after, --stall-after and --failing-stall-after take them, such as "worker=90m,network=3h".
thresholds:
  slowAfter: ""
  stallAfter: ""
  failingStallAfter: ""

alerts:
  # Of the alerts that page: critical or warning.
  pageSeverity: critical
  # The URL where you publish alerts/runbooks. Without it, alerts have no runbook_url.
  runbookBase: ""
  # A label, or external label, that names the cluster where `cluster` does not.
  clusterLabel: cluster_name

# From 4.22, shows OpenShiftUpgradeWouldStall in `oc adm upgrade recommend`, and lets it count as an update risk.
openShiftUpdatePrecheck: false

# A dashboard under Observe in the OpenShift console. Its ConfigMap goes into openshift-config-managed.
consoleDashboard: false

# docs/deployment.md describes these.
components:
  # Permissions to read more than the cluster's version, operators, pools and nodes.
  drainDiagnosis: true
  virtualMachines: true
  adminAcks: true
  webhookCheck: true

  recording: false
  twoReplicas: false
  bearerToken: false
  platformMonitoring: false
  acm: false

# Whether to watch the cluster that the chart is installed in.
localCluster: true

# For a hub: one more exporter for each. It reads the Secret kubeconfig-NAME, and its series get cluster="NAME".
remoteClusters: []
#  - name: prod-east
#  - name: metal
#    thresholds: {stallAfter: "worker=90m"}

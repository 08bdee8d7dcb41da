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
  # With either Secret, the chart creates an AlertmanagerConfig. Slack gets every alert, and PagerDuty the critical ones.
  slack:
    # A Secret in the release's namespace that holds the URL of an incoming webhook.
    secretName: ""
    secretKey: url
  pagerduty:
    # A Secret in the release's namespace that holds an Events API v2 integration key.
    secretName: ""
    secretKey: routingKey
  # Adds OpenShiftUpgradeTest, which pages until you turn this off again.
  test: false
  # Added to every alert, such as {team: platform} for routing by team.
  labels: {}
  # Of the alerts that page: critical or warning.
  pageSeverity: critical
  # The URL where you publish alerts/runbooks. Without it, alerts have no runbook_url.
  runbookBase: ""
  # A label, or external label, that names the cluster where `cluster` does not.
  clusterLabel: cluster_name

# Labels OpenShiftUpgradeWouldStall so that the precheck of `oc adm upgrade recommend` lists it. It does not block an update.
# The cluster counts it as an update risk only with the preview feature gate ClusterUpdateAcceptRisks, and never if it is hosted.
openShiftUpdatePrecheck: false

# A dashboard under Observe in the OpenShift console. Its ConfigMap goes into openshift-config-managed.
consoleDashboard: false

# The request covers 2,000 nodes: see docs/performance.md.
resources:
  requests: {cpu: 10m, memory: 32Mi}
  limits: {memory: 128Mi}
nodeSelector: {kubernetes.io/os: linux}
# Never tolerate node.kubernetes.io/unschedulable, or every taint: the pod would return to the node that is being drained.
tolerations: []
# Replaces the anti-affinity of components.twoReplicas.
affinity: {}
podLabels: {}
podAnnotations: {}
# As a container's `env` takes them.
env: []
# More flags for `serve`, such as --ignore=budget_blocks_drain=kafka/*.
extraArgs: []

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

apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: openshift-upgrade-exporter
  namespace: upgrade-exporter
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: openshift-upgrade-exporter

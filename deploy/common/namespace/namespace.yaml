# Not openshift-*: user monitors are unsupported there, and managed upgrades silence those namespaces.
apiVersion: v1
kind: Namespace
metadata:
  name: upgrade-exporter
  labels:
    pod-security.kubernetes.io/enforce: restricted
    pod-security.kubernetes.io/warn: restricted

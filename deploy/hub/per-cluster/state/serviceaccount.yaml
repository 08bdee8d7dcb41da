apiVersion: v1
kind: ServiceAccount
metadata:
  name: openshift-upgrade-exporter
  namespace: upgrade-exporter

# From the default storage class. It has no disruption budget, so a drain evicts the pod like any other.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: openshift-upgrade-exporter
  namespace: upgrade-exporter
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests:
      storage: 1Gi

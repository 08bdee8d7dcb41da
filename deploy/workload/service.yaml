apiVersion: v1
kind: Service
metadata:
  name: openshift-upgrade-exporter
  namespace: upgrade-exporter
  labels:
    app.kubernetes.io/name: openshift-upgrade-exporter
  annotations:
    service.beta.openshift.io/serving-cert-secret-name: openshift-upgrade-exporter-tls
spec:
  selector:
    app.kubernetes.io/name: openshift-upgrade-exporter
  ports:
    - name: https
      port: 10187
      targetPort: https

apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: openshift-upgrade-exporter
  namespace: upgrade-exporter
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: openshift-upgrade-exporter
  endpoints:
    - port: https
      scheme: https
      interval: 30s
      # User-workload monitoring rejects monitors that name files, so the CA comes from every namespace's ConfigMap.
      tlsConfig:
        ca:
          configMap:
            name: openshift-service-ca.crt
            key: service-ca.crt
        # SERVICE.NAMESPACE.svc: change it if you change the namespace.
        serverName: openshift-upgrade-exporter.upgrade-exporter.svc

# Only Prometheus may connect. Probes and `oc port-forward` are not subject to this.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: openshift-upgrade-exporter
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: openshift-upgrade-exporter
  policyTypes: [Ingress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels:
              kubernetes.io/metadata.name: openshift-user-workload-monitoring
      ports:
        - port: 10187
          protocol: TCP

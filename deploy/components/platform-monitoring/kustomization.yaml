# UNSUPPORTED BY RED HAT: has the platform's Prometheus scrape the exporter, instead of user-workload monitoring.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - rbac.yaml
patches:
  - patch: |
      apiVersion: v1
      kind: Namespace
      metadata:
        name: upgrade-exporter
        labels:
          openshift.io/cluster-monitoring: "true"
  - target: {kind: NetworkPolicy}
    patch: |
      - op: replace
        path: /spec/ingress/0/from/0/namespaceSelector/matchLabels/kubernetes.io~1metadata.name
        value: openshift-monitoring

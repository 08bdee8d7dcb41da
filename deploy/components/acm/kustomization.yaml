# Has Advanced Cluster Management forward the metrics that the rules and the fleet dashboard use.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - allowlist.yaml

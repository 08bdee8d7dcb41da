# Lets readiness name the fail-closed webhooks that the API server cannot reach.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - rbac.yaml

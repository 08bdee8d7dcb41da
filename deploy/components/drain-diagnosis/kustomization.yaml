# Lets the exporter name the pod that holds an operator, and the budget or pod that blocks a drain.
# Opt-in, because pod specs can hold secrets.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - rbac.yaml

# Turns the workload into an exporter for one remote cluster.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
# In this order: the first finds the cluster's name in the only ConfigMap, and the second adds another.
components:
  - name
  - state

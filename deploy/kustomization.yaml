# Installs the exporter for user-workload monitoring: oc apply -k deploy
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: upgrade-exporter
resources:
  - common
  - rbac
  - workload

# Point this at the image that you built. In a disconnected cluster use `digest` instead of `newTag`.
images:
  - name: openshift-upgrade-exporter
    newName: registry.example.com/openshift-upgrade-exporter
    newTag: 0.1.0

# docs/deployment.md describes these.
components:
  # - components/drain-diagnosis
  # - components/webhook-check
  # - components/recording
  # - components/two-replicas
  # - components/bearer-token
  # - components/platform-monitoring
  # - components/acm

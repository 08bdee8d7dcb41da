# Apply to each cluster that a hub watches: a read-only account, and nothing that runs.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: upgrade-exporter
resources:
  - ../common/namespace
  - ../rbac

components:
  # - ../components/drain-diagnosis
  # - ../components/webhook-check

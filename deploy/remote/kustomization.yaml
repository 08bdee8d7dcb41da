# Apply to each cluster that a hub watches: a read-only account, and nothing that runs.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: upgrade-exporter
resources:
  - ../common/namespace
  - ../rbac

components:
  # - ../components/no-drain-diagnosis
  # - ../components/no-virtual-machines
  # - ../components/no-admin-acks
  # - ../components/no-webhook-check

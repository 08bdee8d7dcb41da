# Installs the exporter for user-workload monitoring: oc apply -k deploy
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: upgrade-exporter
resources:
  - common
  - rbac
  - workload

# Say where your image is, here or in an overlay. In a disconnected cluster use `digest` instead of `newTag`.
images:
  - name: openshift-upgrade-exporter
    # newName: registry.example.com/openshift-upgrade-exporter
    newTag: 0.4.0

# Every flag can be set in the environment. These suit a large bare-metal cluster.
# patches:
#   - target: {kind: Deployment}
#     patch: |
#       - op: add
#         path: /spec/template/spec/containers/0/env
#         value:
#           - {name: UPGRADE_EXPORTER_CLUSTER_NAME, value: prod-east}
#           - {name: UPGRADE_EXPORTER_SLOW_AFTER, value: "worker=1h,network=2h"}
#           - {name: UPGRADE_EXPORTER_STALL_AFTER, value: "worker=90m,network=3h"}

# docs/deployment.md describes these.
components:
  - state
  # - components/no-drain-diagnosis
  # - components/no-virtual-machines
  # - components/no-admin-acks
  # - components/no-webhook-check
  # - components/recording
  # - components/two-replicas
  # - components/bearer-token
  # - components/platform-monitoring
  # - components/acm

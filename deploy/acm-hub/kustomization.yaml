# The rules and the fleet dashboard, for the hub of Advanced Cluster Management: oc apply -k deploy/acm-hub
# The hub has one ConfigMap for all custom rules. If you already have it, merge alerts/rules.yaml into yours instead.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: open-cluster-management-observability
resources:
  - ../../alerts
  - ../../dashboards

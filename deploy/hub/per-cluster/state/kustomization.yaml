# Keeps the cluster's state on the hub, under an account of its own that may do nothing else there.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - serviceaccount.yaml
components:
  - ../../../state
replacements:
  - source: {kind: Service, fieldPath: "metadata.labels.[app.kubernetes.io/instance]"}
    targets:
      - select: {kind: Deployment}
        fieldPaths:
          - spec.template.spec.serviceAccountName
          - spec.template.spec.containers.0.args.[=^--state-configmap]
        options: &append {delimiter: "-", index: 99}
      - select: {kind: Role}
        fieldPaths: [rules.0.resourceNames.0]
        options: *append
      - select: {kind: RoleBinding}
        fieldPaths: [roleRef.name, subjects.0.name]
        options: *append
      - select: {name: openshift-upgrade-exporter-state}
        fieldPaths: [metadata.name]
        options: *append
      - select: {kind: ServiceAccount}
        fieldPaths: [metadata.name]
        options: *append

# Points the workload at one remote cluster, whose name is that of a ConfigMap that is never applied.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target: {kind: Deployment}
    patch: |
      - op: add
        path: /spec/template/spec/containers/0/args/-
        value: --kubeconfig=/etc/exporter/remote/kubeconfig
      # The whole Secret is mounted, because a subPath would not follow a rotation.
      - op: add
        path: /spec/template/spec/containers/0/volumeMounts/-
        value: {name: remote, mountPath: /etc/exporter/remote, readOnly: true}
      - op: add
        path: /spec/template/spec/volumes/-
        value: {name: remote, secret: {secretName: kubeconfig}}
  - target: {kind: ServiceMonitor}
    patch: |
      - op: add
        path: /spec/endpoints/0/relabelings
        # Rename `cluster` here if your fleet uses another label.
        value: [{action: replace, targetLabel: cluster, replacement: NAME}]

# An index past the last part appends the cluster's name.
replacements:
  - source: &cluster {kind: ConfigMap, fieldPath: metadata.name}
    targets:
      - select: {kind: Deployment}
        fieldPaths:
          - metadata.name
          - spec.template.spec.volumes.[name=tls].secret.secretName
          - spec.template.spec.volumes.[name=remote].secret.secretName
        options: &append {delimiter: "-", index: 99}
      - select: {kind: Service}
        fieldPaths:
          - metadata.name
          - metadata.annotations.[service.beta.openshift.io/serving-cert-secret-name]
        options: *append
      - select: {kind: ServiceMonitor}
        fieldPaths: [metadata.name]
        options: *append
  - source: *cluster
    targets:
      - select: {kind: Deployment}
        fieldPaths:
          - spec.selector.matchLabels.[app.kubernetes.io/instance]
          - spec.template.metadata.labels.[app.kubernetes.io/instance]
        options: {create: true}
      - select: {kind: Service}
        fieldPaths:
          - metadata.labels.[app.kubernetes.io/instance]
          - spec.selector.[app.kubernetes.io/instance]
        options: {create: true}
      - select: {kind: ServiceMonitor}
        fieldPaths:
          - spec.selector.matchLabels.[app.kubernetes.io/instance]
          - spec.endpoints.0.relabelings.0.replacement
        options: {create: true}
  - source: {kind: Service, fieldPath: metadata.name}
    targets:
      - select: {kind: ServiceMonitor}
        fieldPaths: [spec.endpoints.0.tlsConfig.serverName]
        options: {delimiter: ".", index: 0}

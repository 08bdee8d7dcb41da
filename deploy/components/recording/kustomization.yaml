# Keeps a recording of each upgrade, for `replay`. Not together with two-replicas: a folder has one writer.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - persistentvolumeclaim.yaml
patches:
  - target: {kind: Deployment}
    patch: |
      # The old pod must let go of the folder before the new one starts.
      - op: add
        path: /spec/strategy
        value: {type: Recreate, rollingUpdate: null}
      - op: add
        path: /spec/template/spec/containers/0/args/-
        value: --record-dir=/var/lib/exporter
      - op: add
        path: /spec/template/spec/containers/0/volumeMounts/-
        value: {name: recordings, mountPath: /var/lib/exporter}
      - op: add
        path: /spec/template/spec/volumes/-
        value: {name: recordings, persistentVolumeClaim: {claimName: openshift-upgrade-exporter}}

# A claim serves one exporter, and takes its name. "Multiple matches" means that there are several: on a hub, list this
# component in each cluster's folder, after per-cluster.
replacements:
  - source: {kind: Deployment, fieldPath: metadata.name}
    targets:
      - select: {kind: PersistentVolumeClaim, name: openshift-upgrade-exporter}
        fieldPaths: [metadata.name]
      - select: {kind: Deployment}
        fieldPaths: ["spec.template.spec.volumes.[name=recordings].persistentVolumeClaim.claimName"]

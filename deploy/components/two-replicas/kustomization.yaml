# Keeps one exporter up while the other's node drains. Not for single-node clusters.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - poddisruptionbudget.yaml
patches:
  - patch: |
      apiVersion: apps/v1
      kind: Deployment
      metadata:
        name: openshift-upgrade-exporter
        namespace: upgrade-exporter
      spec:
        replicas: 2
        template:
          spec:
            affinity:
              podAntiAffinity:
                # Only preferred, so that an evicted replica can always be scheduled again.
                preferredDuringSchedulingIgnoredDuringExecution:
                  - weight: 100
                    podAffinityTerm:
                      topologyKey: kubernetes.io/hostname
                      labelSelector:
                        matchLabels:
                          app.kubernetes.io/name: openshift-upgrade-exporter

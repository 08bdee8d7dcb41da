apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../../../workload
components:
  - ../../per-cluster
  # - ../../../components/recording
configMapGenerator:
  # The cluster's name: its exporter reads the Secret kubeconfig-NAME, and its series get cluster="NAME".
  - name: prod-east
    options:
      disableNameSuffixHash: true
      annotations: {config.kubernetes.io/local-config: "true"}

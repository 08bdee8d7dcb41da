# Part of deploy/acm-hub. Kustomize reads no file outside a kustomization's own folder.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
configMapGenerator:
  - name: thanos-ruler-custom-rules
    files: [custom_rules.yaml=rules.yaml]
    options:
      disableNameSuffixHash: true

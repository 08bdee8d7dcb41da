# What a namespace of exporters needs once, however many of them it holds.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - namespace
  - networkpolicy.yaml
  - prometheusrule.yaml

# Runs one exporter on a hub for each remote cluster: oc apply -k deploy/hub. See docs/fleets.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: upgrade-exporter
resources:
  - ../common
  # One folder for each cluster; these two are examples.
  - clusters/prod-east
  - clusters/prod-west

images:
  - name: openshift-upgrade-exporter
    # newName: registry.example.com/openshift-upgrade-exporter
    newTag: 0.4.0

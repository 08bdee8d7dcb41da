# A dashboard under Observe in the OpenShift console: oc apply -k deploy/console
# Keep it out of any overlay that sets `namespace`: the console reads only openshift-config-managed.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../chart/console

# Installs the chart with Argo CD. Point repoURL at your copy of this repository.
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: openshift-upgrade-exporter
  namespace: openshift-gitops
spec:
  project: default
  source:
    repoURL: https://git.example.com/openshift-upgrade-exporter.git
    targetRevision: v0.4.0
    path: deploy/chart
    helm:
      valuesObject:
        image: {repository: registry.example.com/openshift-upgrade-exporter}
        clusterName: prod-east
        consoleDashboard: true
  destination: {server: "https://kubernetes.default.svc", namespace: upgrade-exporter}
  syncPolicy:
    automated: {prune: true, selfHeal: true}
    syncOptions: [CreateNamespace=true]
    # OpenShift GitOps may create workloads only in a namespace with this label. The ServiceMonitor, the PrometheusRule and the
    # AlertmanagerConfig may need a further role for its application controller.
    managedNamespaceMetadata:
      labels: {argocd.argoproj.io/managed-by: openshift-gitops}

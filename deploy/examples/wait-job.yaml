# Succeeds when the upgrade has ended, and fails when it is stuck. It uses the exporter's account and saved state.
apiVersion: batch/v1
kind: Job
metadata:
  name: wait-for-upgrade
  namespace: upgrade-exporter
spec:
  # The upgrade drains this pod's node too, and a new pod must then take over. Only an answer of `wait` is final.
  backoffLimit: 20
  podFailurePolicy:
    rules:
      - action: Ignore
        onPodConditions: [{type: DisruptionTarget}]
      - action: FailJob
        onExitCodes: {operator: In, values: [2, 3, 4, 5]}
  template:
    spec:
      serviceAccountName: openshift-upgrade-exporter
      restartPolicy: Never
      securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
      containers:
        - name: wait
          image: registry.example.com/openshift-upgrade-exporter:0.4.0
          args: [wait, --expect=4.20.2, --start-timeout=15m, --timeout=8h]
          securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}

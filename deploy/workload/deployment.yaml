# One replica, no disruption budget, no tolerations and no local storage: it must never block the drain that it watches.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: openshift-upgrade-exporter
  namespace: upgrade-exporter
  labels:
    app.kubernetes.io/name: openshift-upgrade-exporter
spec:
  replicas: 1
  # The defaults. A server-side apply can switch to Recreate only if it owns these fields.
  strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 25%, maxUnavailable: 25%}}
  selector:
    matchLabels:
      app.kubernetes.io/name: openshift-upgrade-exporter
  template:
    metadata:
      labels:
        app.kubernetes.io/name: openshift-upgrade-exporter
      annotations:
        openshift.io/required-scc: restricted-v2
    spec:
      serviceAccountName: openshift-upgrade-exporter
      priorityClassName: openshift-user-critical
      terminationGracePeriodSeconds: 10
      enableServiceLinks: false
      nodeSelector:
        kubernetes.io/os: linux
      # No runAsUser: restricted-v2 assigns one from the namespace's range.
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: exporter
          image: openshift-upgrade-exporter
          args:
            - serve
            - --listen=:10187
            - --log-format=json
            - --tls-cert-file=/etc/exporter/tls/tls.crt
            - --tls-key-file=/etc/exporter/tls/tls.key
          ports:
            - name: https
              containerPort: 10187
          livenessProbe:
            httpGet: {path: /healthz, port: https, scheme: HTTPS}
            periodSeconds: 20
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: https, scheme: HTTPS}
            periodSeconds: 5
            timeoutSeconds: 5
          # The request covers 2,000 nodes, and the limit over four times that: see docs/performance.md.
          resources:
            requests:
              cpu: 10m
              memory: 32Mi
            limits:
              memory: 128Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - name: tls
              mountPath: /etc/exporter/tls
              readOnly: true
      volumes:
        - name: tls
          secret:
            secretName: openshift-upgrade-exporter-tls

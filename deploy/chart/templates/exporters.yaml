{{- $components := .Values.components }}
{{- if and $components.recording $components.twoReplicas }}
{{- fail "components.recording and components.twoReplicas exclude each other: a folder of recordings has one writer" }}
{{- end }}
{{- $clusters := .Values.remoteClusters }}
{{- if .Values.localCluster }}{{ $clusters = prepend $clusters (dict "name" "") }}{{ end }}
{{- if not $clusters }}{{ fail "there is nothing to watch: set localCluster, or list remoteClusters" }}{{ end }}
{{- $seen := list }}

{{- range $cluster := $clusters }}
{{- $remote := $cluster.name }}
{{- if has $remote $seen }}{{ fail (printf "remoteClusters lists %s twice" $remote) }}{{ end }}
{{- $seen = append $seen $remote }}
{{- $suffix := ternary "" (printf "-%s" $remote) (empty $remote) }}
{{- $name := printf "openshift-upgrade-exporter%s" $suffix }}
{{- $state := printf "openshift-upgrade-exporter-state%s" $suffix }}
{{- $tls := printf "openshift-upgrade-exporter-tls%s" $suffix }}
{{- $namespace := $.Release.Namespace }}
{{- /* Under one name, the local exporter's selector would match the others' pods too. */}}
{{- $labels := dict "app.kubernetes.io/name" "openshift-upgrade-exporter" }}
{{- if $remote }}{{ $labels = dict "app.kubernetes.io/name" "openshift-upgrade-exporter-remote" "app.kubernetes.io/instance" $remote }}{{ end }}
{{- $thresholds := merge (dict) ($cluster.thresholds | default dict) $.Values.thresholds }}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: {{ $name }}, namespace: {{ $namespace | quote }}}
---
# It has no data here, so an upgrade leaves what the exporter has saved. It holds the history, so an uninstall keeps it too.
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $state }}
  namespace: {{ $namespace | quote }}
  annotations: {helm.sh/resource-policy: keep}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: {{ $state }}, namespace: {{ $namespace | quote }}}
rules:
  - {apiGroups: [""], resources: [configmaps], resourceNames: [{{ $state }}], verbs: [get, patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: {{ $state }}, namespace: {{ $namespace | quote }}}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $state }}}
subjects:
  - {kind: ServiceAccount, name: {{ $name }}, namespace: {{ $namespace | quote }}}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
  namespace: {{ $namespace | quote }}
  labels: {app.kubernetes.io/name: openshift-upgrade-exporter}
spec:
  replicas: {{ ternary 2 1 $components.twoReplicas }}
  {{- if $components.recording }}
  strategy: {type: Recreate}
  {{- else }}
  strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 25%, maxUnavailable: 25%}}
  {{- end }}
  selector:
    matchLabels: {{ toJson $labels }}
  template:
    metadata:
      labels: {{ merge (dict) $labels ($.Values.podLabels | default dict) | toJson }}
      annotations: {{ merge (dict) ($.Values.podAnnotations | default dict) (dict "openshift.io/required-scc" "restricted-v2") | toJson }}
    spec:
      serviceAccountName: {{ $name }}
      priorityClassName: openshift-user-critical
      terminationGracePeriodSeconds: 10
      enableServiceLinks: false
      nodeSelector: {{ toJson $.Values.nodeSelector }}
      {{- with $.Values.tolerations }}
      tolerations: {{ toJson . }}
      {{- end }}
      {{- with $.Values.image.pullSecrets }}
      imagePullSecrets:
        {{- range . }}
        - name: {{ quote . }}
        {{- end }}
      {{- end }}
      {{- if $.Values.affinity }}
      affinity: {{ toJson $.Values.affinity }}
      {{- else if $components.twoReplicas }}
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              podAffinityTerm:
                topologyKey: kubernetes.io/hostname
                labelSelector:
                  matchLabels: {{ toJson $labels }}
      {{- end }}
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: exporter
          {{- with $.Values.image }}
          {{- if .digest }}
          image: {{ printf "%s@%s" .repository .digest | quote }}
          {{- else }}
          image: {{ printf "%s:%s" .repository (.tag | default $.Chart.AppVersion) | quote }}
          {{- end }}
          {{- end }}
          args:
            - serve
            - --listen=:10187
            - --log-format=json
            - --tls-cert-file=/etc/exporter/tls/tls.crt
            - --tls-key-file=/etc/exporter/tls/tls.key
            {{- if $remote }}
            - --kubeconfig=/etc/exporter/remote/kubeconfig
            {{- end }}
            - --state-configmap={{ $namespace }}/{{ $state }}
            {{- if $components.recording }}
            - --record-dir=/var/lib/exporter
            {{- end }}
            {{- if $components.bearerToken }}
            - --bearer-token-file=/etc/exporter/scrape/token
            {{- end }}
            {{- with $remote | default $.Values.clusterName }}
            - {{ printf "--cluster-name=%s" . | quote }}
            {{- end }}
            {{- range $flag, $value := $thresholds }}
            {{- if $value }}
            - {{ printf "--%s=%s" (kebabcase $flag) $value | quote }}
            {{- end }}
            {{- end }}
            {{- range $.Values.extraArgs }}
            - {{ quote . }}
            {{- end }}
          {{- with $.Values.env }}
          env: {{ toJson . }}
          {{- end }}
          ports:
            - {name: https, containerPort: 10187}
          livenessProbe:
            httpGet: {path: /healthz, port: https, scheme: HTTPS}
            periodSeconds: 20
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: https, scheme: HTTPS}
            periodSeconds: 5
            timeoutSeconds: 5
          resources: {{ toJson $.Values.resources }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - {name: tls, mountPath: /etc/exporter/tls, readOnly: true}
            {{- if $remote }}
            - {name: remote, mountPath: /etc/exporter/remote, readOnly: true}
            {{- end }}
            {{- if $components.recording }}
            - {name: recordings, mountPath: /var/lib/exporter}
            {{- end }}
            {{- if $components.bearerToken }}
            - {name: scrape, mountPath: /etc/exporter/scrape, readOnly: true}
            {{- end }}
      volumes:
        - {name: tls, secret: {secretName: {{ $tls }}}}
        {{- if $remote }}
        - {name: remote, secret: {secretName: kubeconfig{{ $suffix }}}}
        {{- end }}
        {{- if $components.recording }}
        - {name: recordings, persistentVolumeClaim: {claimName: {{ $name }}}}
        {{- end }}
        {{- if $components.bearerToken }}
        - {name: scrape, secret: {secretName: openshift-upgrade-exporter-scrape}}
        {{- end }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}
  namespace: {{ $namespace | quote }}
  labels: {{ toJson $labels }}
  annotations: {service.beta.openshift.io/serving-cert-secret-name: {{ $tls }}}
spec:
  selector: {{ toJson $labels }}
  ports:
    - {name: https, port: 10187, targetPort: https}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {name: {{ $name }}, namespace: {{ $namespace | quote }}}
spec:
  selector:
    matchLabels: {{ toJson $labels }}
  endpoints:
    - port: https
      scheme: https
      interval: 30s
      tlsConfig:
        ca:
          configMap: {name: openshift-service-ca.crt, key: service-ca.crt}
        serverName: {{ $name }}.{{ $namespace }}.svc
      {{- if $components.bearerToken }}
      authorization:
        credentials: {name: openshift-upgrade-exporter-scrape, key: token}
      {{- end }}
      {{- if $remote }}
      relabelings:
        - {action: replace, targetLabel: cluster, replacement: {{ quote $remote }}}
      {{- end }}
{{- if $components.recording }}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: {{ $name }}
  namespace: {{ $namespace | quote }}
  annotations: {helm.sh/resource-policy: keep}
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 1Gi}
{{- end }}
{{- if $components.twoReplicas }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: {{ $name }}, namespace: {{ $namespace | quote }}}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{ toJson $labels }}
{{- end }}
{{- end }}

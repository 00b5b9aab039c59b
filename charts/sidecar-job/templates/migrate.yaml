apiVersion: batch/v1
kind: Job
metadata:
  name: migrate
  {{- with .Values.hook }}
  annotations:
    helm.sh/hook: {{ . }}
  {{- end }}
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      containers:
        - name: migrate
          image: {{ .Values.image }}
          args: [work, --say, migrating]
      {{- if .Values.nativeSidecar }}
      initContainers:
      {{- end }}
        - name: proxy
          image: {{ .Values.image }}
          args: [serve]
          {{- if .Values.nativeSidecar }}
          restartPolicy: Always
          {{- end }}

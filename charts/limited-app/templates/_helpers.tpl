{{- define "limited-app.namespace" -}}
{{ .Release.Namespace }}{{ if .Values.podSecurity }}-secured{{ end }}
{{- end }}

{{- define "limited-app.hookPod" -}}
restartPolicy: Never
automountServiceAccountToken: false
containers:
  - name: migrate
    image: {{ .Values.image }}
    args: [work]
    {{- toYaml .Values.hook | nindent 4 }}
{{- end }}

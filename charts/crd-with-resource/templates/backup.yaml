{{- if ne .Values.backup "none" }}
apiVersion: {{ .Release.Namespace }}.example.com/v1
kind: Backup
metadata:
  name: nightly
  {{- if eq .Values.backup "hook" }}
  annotations:
    helm.sh/hook: post-install
  {{- end }}
{{- end }}

apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
{{- if .Values.tracked }}
data:
  migration: {{ include (print .Template.BasePath "/migrate.yaml") . | sha256sum }}
{{- end }}

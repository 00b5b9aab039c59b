{{- if .Values.metrics.enabled }}
apiVersion: v1
kind: ConfigMap
metadata: {name: metrics}
data:
  port: {{ .Values.metrics.port }}
{{- end }}
{{- if .Capabilities.APIVersions.Has "monitoring.coreos.com/v1" }}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: Dashboard}
{{- end }}

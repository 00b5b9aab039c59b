apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
{{- with .Values.cacheSize }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: cache
data:
  size: {{ quote . }}
{{- end }}

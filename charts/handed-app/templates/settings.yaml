apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data:
  region: north
  {{- if .Values.debug }}
  profiler: enabled
  {{- end }}
{{- if .Values.legacy }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: legacy
{{- end }}

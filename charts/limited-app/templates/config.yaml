apiVersion: v1
kind: Secret
metadata:
  name: db
stringData:
  {{- range .Values.secretKeys }}
  {{ . }}: {{ sha256sum . | trunc 16 | quote }}
  {{- end }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data:
  {{- range .Values.settingsKeys }}
  {{ . }}: "{}"
  {{- end }}

apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data:
  edition: {{ .Values.edition }}

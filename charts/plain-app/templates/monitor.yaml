{{- if .Values.monitor }}
apiVersion: absent.example.com/v1
kind: Monitor
metadata:
  name: app
{{- end }}

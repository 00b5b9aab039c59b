{{- if .Values.account }}
apiVersion: v1
kind: ServiceAccount
metadata: {name: app}
{{- end }}

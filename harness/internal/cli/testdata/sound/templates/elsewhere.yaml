{{- with .Values.elsewhere }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: elsewhere
  namespace: {{ . }}
  annotations: {helm.sh/resource-policy: keep}
{{- end }}

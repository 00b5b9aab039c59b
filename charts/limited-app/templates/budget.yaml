{{- with .Values.budget }}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: app
spec:
  {{- toYaml . | nindent 2 }}
  selector:
    matchLabels: {app: app}
{{- end }}

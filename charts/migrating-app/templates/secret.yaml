apiVersion: v1
kind: Secret
metadata:
  name: {{ .Values.secretName }}
  {{- if eq .Values.secret "misplaced-weight" }}
  annotations:
    helm.sh/hook: pre-install,post-delete
    helm.sh/hook-weight: "1"
  {{- else if eq .Values.secret "hook" }}
  annotations:
    helm.sh/hook: pre-install
    helm.sh/hook-weight: "-1"
  {{- end }}
data:
  password: {{ b64enc .Values.password }}

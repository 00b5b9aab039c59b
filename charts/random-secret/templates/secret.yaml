{{- $password := .Values.password | default (randAlphaNum 24) | b64enc }}
{{- if and (eq .Values.keptBy "lookup") (not .Values.password) }}
{{- with lookup "v1" "Secret" .Release.Namespace "db" }}
{{- $password = .data.password }}
{{- end }}
{{- end }}
apiVersion: v1
kind: Secret
metadata:
  name: db
  {{- if eq .Values.keptBy "hook" }}
  annotations:
    helm.sh/hook: pre-install
  {{- end }}
data:
  password: {{ $password }}

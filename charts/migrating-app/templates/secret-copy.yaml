{{- if has .Values.secret (list "hook-copy" "bare-weight") }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ .Values.secretName }}-migrate
  annotations:
    helm.sh/hook: pre-install
    helm.sh/hook-weight: {{ if eq .Values.secret "bare-weight" }}-1{{ else }}"-1"{{ end }}
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
data:
  password: {{ b64enc .Values.password }}
{{- end }}

apiVersion: v1
kind: Secret
metadata:
  name: token
{{- if eq .Values.secretName "token-copy" }}
---
apiVersion: v1
kind: Secret
metadata:
  name: token-copy
  annotations:
    helm.sh/hook: post-delete
    helm.sh/hook-weight: "-1"
    helm.sh/hook-delete-policy: hook-succeeded
{{- end }}

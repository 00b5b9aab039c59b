apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Values.copy }}
  annotations:
    helm.sh/hook: pre-install,pre-upgrade
    helm.sh/hook-weight: "-1"
    helm.sh/hook-delete-policy: {{ .Values.deletePolicy }}
data:
  schema: v1

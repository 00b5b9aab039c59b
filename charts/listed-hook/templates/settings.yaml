apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: bootstrap
  annotations:
    helm.sh/hook: pre-install,{{ .Values.secondEvent }}

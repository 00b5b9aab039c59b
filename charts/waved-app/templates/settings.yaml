apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
  annotations:
    argocd.argoproj.io/sync-wave: {{ quote .Values.settingsWave }}
data:
  schema: v1

apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
  annotations:
    argocd.argoproj.io/sync-wave: {{ quote .Values.settingsWave }}
    {{- with .Values.settingsHook }}
    helm.sh/hook: {{ . }}
    {{- end }}
data:
  schema: v1

{{- if .Values.archive }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: archive
  annotations:
    helm.sh/resource-policy: keep
    {{- if .Values.noPrune }}
    argocd.argoproj.io/sync-options: Prune=false
    {{- end }}
{{- end }}

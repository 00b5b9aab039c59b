{{- with .Values.podSecurity }}
apiVersion: v1
kind: Namespace
metadata:
  name: {{ include "limited-app.namespace" $ }}
  labels:
    pod-security.kubernetes.io/enforce: {{ . }}
  {{- if $.Values.hook }}
  # The hook needs the namespace, so that must be an earlier hook.
  annotations:
    helm.sh/hook: pre-install
    helm.sh/hook-weight: "-1"
  {{- end }}
{{- end }}

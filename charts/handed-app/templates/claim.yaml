{{- if .Values.claim }}
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: data
  {{- if eq .Values.claim "hook" }}
  annotations:
    helm.sh/hook: pre-install
  {{- end }}
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 1Mi}
{{- end }}

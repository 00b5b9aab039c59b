apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: data
  {{- if .Values.claimIsHook }}
  annotations:
    helm.sh/hook: pre-install
  {{- end }}
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 1Mi}

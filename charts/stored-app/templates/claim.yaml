apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: {{ .Values.claim }}
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 1Mi}

{{- if eq .Values.needs "configmap" }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data:
  schema: v1
{{- else if eq .Values.needs "serviceaccount" }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: migrator
{{- else if eq .Values.needs "claim" }}
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: data
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 1Mi}
{{- end }}

{{- if .Values.operator }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: operator
spec:
  selector:
    matchLabels: {app: operator}
  template:
    metadata:
      labels: {app: operator}
    spec:
      containers:
        - name: operator
          image: seatrial.local/actor:v1
          args: [serve]
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: bucket
  finalizers: [storage.example.com/empty-bucket]
{{- end }}

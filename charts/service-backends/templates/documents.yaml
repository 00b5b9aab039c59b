{{- if not (kindIs "invalid" .Values.documents) }}
# It is only ever looked up and dialled, so any listener serves.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: documents
spec:
  replicas: {{ .Values.documents }}
  selector:
    matchLabels: {app: documents}
  template:
    metadata:
      labels: {app: documents}
    spec:
      containers:
        - name: listener
          image: seatrial.local/actor:v1
          args: [serve, "--listen=:27017"]
---
apiVersion: v1
kind: Service
metadata:
  name: documents
spec:
  selector: {app: documents}
  ports: [{port: 27017}]
{{- end }}

{{- with .Values.database }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: db
spec:
  selector:
    matchLabels: {app: db}
  template:
    metadata:
      labels: {app: db}
    spec:
      containers:
        - name: db
          image: {{ $.Values.image }}
          args: {{ toJson . }}
          {{- with $.Values.databaseProbe }}
          readinessProbe: {{ toJson . }}
          {{- end }}
---
apiVersion: v1
kind: Service
metadata:
  name: db
spec:
  selector: {app: db}
  ports: [{port: 5432, targetPort: 8080}]
{{- end }}

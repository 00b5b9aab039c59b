apiVersion: v1
kind: Service
metadata:
  name: app
spec:
  type: {{ .Values.serviceType }}
  selector: {app: app}
  ports: [{port: 8080}]

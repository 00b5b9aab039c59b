{{- if .Values.cache }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: cache
spec:
  selector:
    matchLabels: {app: cache}
  template:
    metadata:
      labels: {app: cache}
    spec:
      containers:
        - name: redis
          image: seatrial.local/redis:v1
          args: [--save, ""]
          readinessProbe:
            tcpSocket: {port: 6379}
            periodSeconds: 1
---
apiVersion: v1
kind: Service
metadata:
  name: cache
spec:
  selector: {app: cache}
  ports: [{port: 6379}]
{{- end }}

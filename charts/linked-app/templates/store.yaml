apiVersion: v1
kind: ConfigMap
metadata:
  name: store-settings
data:
  LEVEL: info
---
apiVersion: v1
kind: Service
metadata:
  name: store
spec:
  selector: {app: store}
  ports:
    - port: 8080
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: store
spec:
  selector:
    matchLabels: {app: store}
  template:
    metadata:
      labels: {app: store}
    spec:
      automountServiceAccountToken: false
      containers:
        - name: store
          image: {{ .Values.image }}
          args: [serve, --listen-after, {{ .Values.startsIn }}]
          envFrom:
            - configMapRef: {name: {{ .Values.settings }}, optional: true}
          readinessProbe:
            tcpSocket: {port: 8080}
            periodSeconds: 1

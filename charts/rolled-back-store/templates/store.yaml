apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: store
spec:
  serviceName: store
  selector:
    matchLabels: {app: store}
  template:
    metadata:
      labels: {app: store}
    spec:
      containers:
        - name: store
          image: seatrial.local/actor:v1
          args: [serve, --ready-after={{ .Values.readyAfter }}]
          readinessProbe:
            httpGet: {path: /ready, port: 8080}
            periodSeconds: 1

apiVersion: apps/v1
kind: Deployment
metadata:
  name: app
spec:
  selector:
    matchLabels: {app: app}
  template:
    metadata:
      labels: {app: app}
    spec:
      automountServiceAccountToken: false
      containers:
        - name: app
          image: {{ .Values.image }}
          args: [serve]
          envFrom:
            - configMapRef: {name: settings}

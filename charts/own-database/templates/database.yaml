apiVersion: apps/v1
kind: Deployment
metadata:
  name: db
  annotations:
    argocd.argoproj.io/sync-wave: {{ quote .Values.databaseWave }}
spec:
  selector:
    matchLabels: {app: db}
  template:
    metadata:
      labels: {app: db}
    spec:
      automountServiceAccountToken: false
      containers:
        - name: db
          image: {{ .Values.image }}
          args: [serve, --listen, ":5432"]
---
apiVersion: v1
kind: Service
metadata:
  name: db
  annotations:
    argocd.argoproj.io/sync-wave: {{ quote .Values.databaseWave }}
spec:
  selector: {app: db}
  ports:
    - port: 5432

apiVersion: apps/v1
kind: Deployment
metadata:
  name: db
spec:
  replicas: {{ .Values.db.replicas }}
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
          args: [serve, "--listen={{ .Values.db.listen }}"]
          ports:
            - {name: sql, containerPort: 8080}
---
apiVersion: v1
kind: Service
metadata:
  name: db
spec:
  selector: {app: {{ .Values.db.selector }}}
  ports:
    - {port: 5432, targetPort: {{ .Values.db.targetPort }}}

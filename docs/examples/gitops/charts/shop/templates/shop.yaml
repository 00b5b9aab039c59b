apiVersion: v1
kind: ConfigMap
metadata:
  name: shop
data:
  HOST: {{ .Values.host | quote }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: shop
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels: {app: shop}
  template:
    metadata:
      labels: {app: shop}
      annotations: {checksum/host: {{ sha256sum .Values.host | quote }}}
    spec:
      containers:
        - name: shop
          image: registry.example.com/shop:1
          envFrom:
            - configMapRef: {name: shop}
            - secretRef: {name: shop-database}

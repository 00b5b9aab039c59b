apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
        - name: web
          image: {{ required "image is required" .Values.image }}
          args: [serve]
          env:
            - {name: REGION, value: {{ required "region is required" .Values.region }}}
            {{- if .Values.needs }}
            - {name: TOKEN, valueFrom: {secretKeyRef: {name: web-token, key: token}}}
            - {name: DB, valueFrom: {configMapKeyRef: {name: db-address, key: HOST}}}
          volumeMounts: [{name: data, mountPath: /data}]
      volumes: [{name: data, persistentVolumeClaim: {claimName: web-data}}]
            {{- end }}

{{- $password := "" }}
{{- if .Values.drawsPassword }}
{{- $password = dig "data" "password" (randAlphaNum 24 | b64enc) (lookup "v1" "Secret" .Release.Namespace "db") }}
apiVersion: v1
kind: Secret
metadata:
  name: db
data:
  password: {{ $password }}
---
{{- end }}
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
      annotations:
        checksum/db: {{ sha256sum $password }}
        {{- if .Values.showsVersion }}
        chart-version: {{ .Chart.Version }}
        {{- end }}
    spec:
      containers:
        - name: app
          image: seatrial.local/actor:v1
          args: [serve]
          env:
            - {name: LOG_LEVEL, value: info}
            {{- if .Values.debug }}
            - {name: DEBUG, value: "true"}
            {{- end }}
      {{- if .Values.claim }}
          volumeMounts: [{name: data, mountPath: /data}]
      volumes:
        - name: data
          persistentVolumeClaim: {claimName: data}
      {{- end }}

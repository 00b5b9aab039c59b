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
      {{- if eq .Values.rollBy "random" }}
      annotations:
        rollme: {{ randAlphaNum 8 | quote }}
      {{- else if eq .Values.rollBy "checksum" }}
      annotations:
        checksum/settings: {{ include (print .Template.BasePath "/settings.yaml") . | sha256sum }}
      {{- end }}
    spec:
      containers:
        - name: app
          image: seatrial.local/actor:v1
          args: [serve]
          envFrom:
            - configMapRef: {name: settings}

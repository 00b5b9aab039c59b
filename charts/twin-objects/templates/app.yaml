{{- range $second := list false true }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: app
  namespace: {{ $second | ternary "twin-objects-second" $.Release.Namespace }}
spec:
  selector:
    matchLabels: {app: app}
  template:
    metadata:
      labels: {app: app}
    spec:
      containers:
        - name: app
          image: seatrial.local/actor:v1
          args: [serve]
          {{- if $second }}
          env:
            - {name: LOG_LEVEL, value: {{ $.Values.logLevel }}}
          {{- if $.Values.broken }}
          envFrom:
            - secretRef: {name: token}
          {{- end }}
          {{- end }}
{{- end }}
---
apiVersion: v1
kind: Secret
metadata:
  name: token

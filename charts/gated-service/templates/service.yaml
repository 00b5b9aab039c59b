{{- $gates := list (list "cache" .Values.cache) (list "documents" .Values.documents) }}
{{- with .Values.virtualHost }}
{{- $gates = append $gates (list "broker" (printf "amqp://service:$(PASSWORD)@broker:5672/%s" .)) }}
{{- end }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: service
  labels: {app: service}
spec:
  # With no old pod left to serve, a blocked gate shows at once.
  strategy: {type: Recreate}
  {{- with .Values.progressDeadlineSeconds }}
  progressDeadlineSeconds: {{ . }}
  {{- end }}
  selector:
    matchLabels: {app: service}
  template:
    metadata:
      labels: {app: service}
      annotations:
        checksum/password: {{ sha256sum .Values.password }}
    spec:
      {{- with .Values.podDeadlineSeconds }}
      activeDeadlineSeconds: {{ . }}
      {{- end }}
      initContainers:
        {{- range $gate := $gates }}
        {{- if last $gate }}
        {{- $variable := printf "%s_URL" (upper (first $gate)) }}
        - name: {{ first $gate }}
          image: seatrial.local/actor:v1
          args: [gate, --timeout={{ $.Values.gateTimeout }}, $({{ $variable }})]
          {{- with $.Values.containerDeadlineSeconds }}
          activeDeadlineSeconds: {{ . }}
          {{- end }}
          env:
            - name: PASSWORD
              valueFrom:
                secretKeyRef: {name: service, key: password}
            - {name: {{ $variable }}, value: {{ last $gate | quote }}}
        {{- end }}
        {{- end }}
      containers:
        - name: service
          image: seatrial.local/actor:v1
          args: [serve, --crash-after={{ .Values.crashAfter }}]
---
apiVersion: v1
kind: Secret
metadata:
  name: service
stringData:
  password: {{ quote .Values.password }}

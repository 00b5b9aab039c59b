apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: {{ .Values.replicas }}
  strategy: {{ toJson .Values.strategy }}
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web, build: "{{ .Values.build }}"}
    spec:
      containers:
        - name: web
          image: seatrial.local/actor:v1
          args: [serve, "--listen=:{{ .Values.port }}", --listen-after={{ .Values.startUp }}]
          ports: [{name: http, containerPort: {{ .Values.port }}}]
          resources: {requests: {cpu: 10m}}
          {{- if .Values.probe }}
          readinessProbe: {httpGet: {path: /ready, port: http}, periodSeconds: 1, timeoutSeconds: 10}
          {{- end }}
          {{- if .Values.preStop }}
          lifecycle: {preStop: {sleep: {seconds: 15}}}
          {{- end }}
---
apiVersion: v1
kind: Service
metadata:
  name: web
spec:
  publishNotReadyAddresses: {{ .Values.publishUnready }}
  selector:
    app: web
    {{- if .Values.selectBuild }}
    build: "{{ .Values.build }}"
    {{- end }}
  ports:
    - name: http
      port: {{ .Values.servicePort }}
      targetPort: {{ .Values.targetPort }}

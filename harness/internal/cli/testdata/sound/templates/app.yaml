apiVersion: apps/v1
kind: Deployment
metadata:
  name: app
spec:
  selector:
    matchLabels: {app: app}
  template:
    metadata:
      labels: {app: app, version: {{ quote .Chart.Version }}}
    spec:
      containers:
        - name: app
          image: {{ .Values.image }}
          imagePullPolicy: Always
          args: {{ toJson .Values.args }}
          readinessProbe: {httpGet: {path: /ready, port: 8080}, periodSeconds: 1}
          {{- if .Values.graceful }}
          resources: {requests: {cpu: 10m}}
          lifecycle: {preStop: {sleep: {seconds: 15}}}
          {{- end }}
---
apiVersion: v1
kind: Service
metadata:
  name: app
spec:
  type: LoadBalancer
  selector: {app: app}
  ports: [{port: 8080}]
  publishNotReadyAddresses: {{ not .Values.graceful }}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: app
spec:
  defaultBackend: {service: {name: app, port: {number: 8080}}}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: app
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: app}
  maxReplicas: 2
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: seen
data:
  dropped: {{ hasKey .Values "dropped" | quote }}
  {{- range $key, $value := .Values.given }}
  {{ $key }}: {{ printf "%s %v" (kindOf $value) $value | quote }}
  {{- end }}

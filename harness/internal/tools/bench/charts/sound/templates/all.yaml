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
          image: seatrial.local/actor:v1
          args: [serve]
          readinessProbe: {httpGet: {path: /ready, port: 8080}, periodSeconds: 1}
{{- range $when := list "pre" "post" }}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ $when }}
  annotations:
    helm.sh/hook: {{ $when }}-install,{{ $when }}-upgrade
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
        - {name: work, image: "seatrial.local/actor:v1", args: [work]}
{{- end }}
{{- range until (int .Values.padding) }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: padding-{{ . }}
data:
  text: {{ repeat 100 "0123456789" | quote }}
{{- end }}

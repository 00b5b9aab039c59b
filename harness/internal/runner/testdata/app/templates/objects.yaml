{{- with .Values.refuse }}{{ fail . }}{{ end }}
{{- with .Values.password }}
---
apiVersion: v1
kind: Secret
metadata: {name: db}
stringData: {password: {{ quote . }}}
{{- end }}
{{- range .Values.extra }}
---
{{ tpl (toYaml .) $ }}
{{- end }}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 1
  {{- include "app.web" .Values.web | nindent 2 }}
{{- with .Values.web.twinIn }}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: {{ . }}}
spec:
  replicas: 1
  {{- include "app.web" (set (deepCopy $.Values.web) "annotations" $.Values.web.twinAnnotations) | nindent 2 }}
{{- end }}
{{- if .Values.hook.at }}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: setup
  annotations: {helm.sh/hook: {{ quote .Values.hook.at }}}
spec:
  template:
    metadata:
      annotations: {{ toJson .Values.hook.annotations }}
    spec:
      restartPolicy: Never
      containers:
        - name: setup
          image: example.invalid/setup:1
          env: {{ include "app.env" .Values.hook.secret }}
{{- end }}

{{- define "app.env" -}}
{{- if . }}[{name: PASSWORD, valueFrom: {secretKeyRef: {name: {{ . }}, key: password}}}]{{ else }}[]{{ end -}}
{{- end -}}

{{- define "app.web" -}}
selector: {matchLabels: {app: web}}
template:
  metadata:
    labels: {app: web}
    annotations: {{ toJson .annotations }}
  spec:
    containers:
      - name: web
        image: {{ .image }}
        imagePullPolicy: {{ .pullPolicy }}
        env: {{ include "app.env" .secret }}
        resources: {requests: {cpu: {{ quote .cpu }}}}
{{- end -}}

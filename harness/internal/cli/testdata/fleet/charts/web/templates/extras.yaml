{{- if .Values.failingHook }}
apiVersion: batch/v1
kind: Job
metadata:
  name: fails
  annotations: {helm.sh/hook: pre-install}
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      containers: [{name: fails, image: "seatrial.local/actor:v1", args: [work, --fail=the hook ran]}]
{{- end }}
{{- if .Values.large }}
---
# Too large for the annotation of a client-side apply.
apiVersion: v1
kind: ConfigMap
metadata: {name: large}
data: {text: {{ repeat 300000 "x" }}}
{{- end }}

{{- range $name, $events := dict "before" "pre-install,pre-upgrade" "after" "post-install,post-upgrade" "test" "test" }}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ $name }}
  annotations:
    helm.sh/hook: {{ $events }}
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
        - {name: work, image: "seatrial.local/actor:v1", args: [work]}
{{- end }}

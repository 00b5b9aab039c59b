{{- if .Values.announce }}
apiVersion: batch/v1
kind: Job
metadata:
  name: announce
  annotations:
    helm.sh/hook: post-install
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      containers:
        - name: announce
          image: {{ .Values.image }}
          args: [work, --say, installed]
{{- end }}

apiVersion: v1
kind: ServiceAccount
metadata:
  name: app
{{- if .Values.fixed }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: check
  annotations:
    helm.sh/hook: pre-upgrade
    helm.sh/hook-weight: "-1"
{{- end }}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: check
  annotations:
    helm.sh/hook: pre-upgrade
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      serviceAccountName: {{ ternary "check" "app" .Values.fixed }}
      containers:
        - name: check
          image: seatrial.local/actor:v1
          args: [work]

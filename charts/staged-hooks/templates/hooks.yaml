apiVersion: v1
kind: Secret
metadata:
  name: migrate
  annotations:
    helm.sh/hook: {{ .Values.events }}
    helm.sh/hook-weight: "-1"
    helm.sh/hook-delete-policy: {{ .Values.deletePolicy }}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: migrate
  annotations:
    helm.sh/hook: {{ .Values.events }}
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      containers:
        - name: migrate
          image: seatrial.local/actor:v1
          args: [work{{ with .Values.failure }}, --fail={{ . }}{{ end }}]
          envFrom:
            - secretRef: {name: migrate}

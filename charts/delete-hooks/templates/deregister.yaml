apiVersion: batch/v1
kind: Job
metadata:
  name: deregister
  annotations:
    helm.sh/hook: post-delete
    helm.sh/hook-delete-policy: hook-succeeded
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: deregister
          image: seatrial.local/actor:v1
          args: [work]
          {{- with .Values.secretName }}
          envFrom:
            - secretRef: {name: {{ . }}}
          {{- end }}

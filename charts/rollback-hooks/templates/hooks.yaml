apiVersion: batch/v1
kind: Job
metadata:
  name: verify
  annotations:
    helm.sh/hook: post-upgrade
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: verify
          image: seatrial.local/actor:v1
          args: [work{{ if .Values.upgradeFails }}, --fail=the new edition does not answer{{ end }}]
---
apiVersion: batch/v1
kind: Job
metadata:
  name: restore-{{ .Values.edition }}
  annotations:
    helm.sh/hook: pre-rollback
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: restore
          image: seatrial.local/actor:v1
          args: [work]

apiVersion: v1
kind: ServiceAccount
metadata:
  name: setup-account
  annotations:
    helm.sh/hook: pre-install
    helm.sh/hook-weight: {{ quote .Values.accountWeight }}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: setup
  annotations:
    helm.sh/hook: pre-install
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      serviceAccountName: setup-account
      containers:
        - name: setup
          image: seatrial.local/actor:v1
          args: [work]

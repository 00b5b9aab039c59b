apiVersion: batch/v1
kind: Job
metadata:
  name: both
  annotations:
    helm.sh/hook: post-install
    argocd.argoproj.io/hook: {{ .Values.argoHook }}
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: both
          image: seatrial.local/actor:v1
          args: [work]
---
apiVersion: batch/v1
kind: Job
metadata:
  name: helm-only
  annotations:
    helm.sh/hook: post-install
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: helm-only
          image: seatrial.local/actor:v1
          args: [work]

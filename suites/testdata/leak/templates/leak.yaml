{{- $token := randAlphaNum 24 }}
apiVersion: v1
kind: Secret
metadata:
  name: token
stringData:
  token: {{ quote $token }}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: leak
  annotations:
    helm.sh/hook: post-install
    helm.sh/hook-delete-policy: hook-succeeded
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: leak
          image: seatrial.local/actor:v1
          args: [work, --say, "the token is $(TOKEN), or {{ b64enc $token }}"]
          env:
            - name: TOKEN
              valueFrom:
                secretKeyRef: {name: token, key: token}

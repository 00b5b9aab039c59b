apiVersion: v1
kind: Secret
metadata:
  name: db
  annotations: {helm.sh/hook: pre-install, helm.sh/hook-weight: "-1"}
data: {password: {{ b64enc .Values.password }}}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: print
  annotations: {helm.sh/hook: pre-install}
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: print
          image: seatrial.local/actor:v1
          args: [work, --say, "$(password) {{ b64enc .Values.password }}"]
          envFrom: [{secretRef: {name: db}}]
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: labelled
  labels: {password: {{ quote .Values.password }}}

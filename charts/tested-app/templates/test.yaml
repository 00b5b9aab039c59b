apiVersion: v1
kind: Pod
metadata:
  name: smoke
  annotations:
    helm.sh/hook: test
spec:
  restartPolicy: Never
  containers:
    - name: smoke
      image: seatrial.local/actor:v1
      args: [work{{ if .Values.testFails }}, --fail=the front page is empty{{ end }}]

# The API server takes a moment to notice a new webhook or policy. Without this pause, the outcome would be a race.
apiVersion: batch/v1
kind: Job
metadata:
  name: pause
  annotations:
    helm.sh/hook: pre-install
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: pause
          image: seatrial.local/actor:v1
          args: [work, --for=1s]

apiVersion: batch/v1
kind: Job
metadata:
  name: endless
  annotations: {helm.sh/hook: pre-install}
  finalizers: [example.com/never]
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
        - {name: work, image: "seatrial.local/actor:v1", args: [work, --for, 24h]}

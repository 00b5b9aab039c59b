apiVersion: apps/v1
kind: Deployment
metadata:
  name: app
spec:
  replicas: 0
  selector:
    matchLabels: {app: app}
  template:
    metadata:
      labels: {app: app}
    spec:
      containers:
        - name: app
          image: seatrial.local/actor:v1
          args: [serve]
---
apiVersion: batch/v1
kind: Job
metadata:
  name: reindex
spec:
  suspend: true
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: reindex
          image: seatrial.local/actor:v1
          args: [work]

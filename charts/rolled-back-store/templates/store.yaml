apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: store
spec:
  serviceName: store
  selector:
    matchLabels: {app: store}
  template:
    metadata:
      labels: {app: store}
    spec:
      containers:
        - name: store
          image: seatrial.local/actor:v1
          {{- with .Values.command }}
          command: [{{ . }}]
          {{- end }}
          args: [serve]

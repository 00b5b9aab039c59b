{{- if .Values.topology }}
apiVersion: batch/v1
kind: Job
metadata:
  name: topology
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: topology
          image: seatrial.local/actor:v1
          args: [declare, "--binding=events:invoices:order.paid", "http://service:$(PASSWORD)@broker:15672/orders"]
          env:
            - name: PASSWORD
              valueFrom:
                secretKeyRef: {name: broker, key: password}
{{- end }}

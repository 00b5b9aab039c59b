{{- if .Values.validate }}
apiVersion: batch/v1
kind: Job
metadata:
  name: validate
  annotations:
    helm.sh/hook: pre-install,pre-upgrade
spec:
  activeDeadlineSeconds: 90
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      serviceAccountName: validate
      containers:
        - name: validate
          image: seatrial.local/actor:v1
          args:
            - validate
            - --services=documents,broker
            - --binding=events:invoices:order.paid
            - http://service:$(PASSWORD)@broker:15672/orders
          env:
            - name: PASSWORD
              valueFrom:
                secretKeyRef: {name: broker, key: password}
{{- end }}

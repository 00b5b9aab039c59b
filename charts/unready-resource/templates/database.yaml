apiVersion: unready.example.com/v1
kind: Database
metadata:
  name: orders
spec:
  promised: {{ quote .Values.ready }}
status:
  conditions:
    - {type: Ready, status: {{ quote .Values.ready }}, reason: NoController}

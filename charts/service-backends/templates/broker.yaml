{{- if .Values.broker }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: broker
spec:
  selector:
    matchLabels: {app: broker}
  template:
    metadata:
      labels: {app: broker}
    spec:
      containers:
        - name: rabbitmq
          image: seatrial.local/rabbitmq:v1
          env:
            - {name: RABBITMQ_NODENAME, value: rabbit@localhost}
            # One scheduler that never spins leaves the processors to the other runs.
            - {name: RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS, value: "+S 1:1 +sbwt none +sbwtdcpu none +sbwtdio none"}
            # Erlang sizes a table by the limit on open files, which in a container can be a billion.
            - {name: ERL_MAX_PORTS, value: "4096"}
            - {name: RABBITMQ_DEFAULT_VHOST, value: orders}
            - {name: RABBITMQ_DEFAULT_USER, value: service}
            - name: RABBITMQ_DEFAULT_PASS
              valueFrom:
                secretKeyRef: {name: broker, key: password}
          # It opens this port last.
          readinessProbe:
            tcpSocket: {port: 5672}
            periodSeconds: 2
            timeoutSeconds: 5
      terminationGracePeriodSeconds: 1
---
apiVersion: v1
kind: Service
metadata:
  name: broker
spec:
  selector: {app: broker}
  ports:
    - {name: amqp, port: 5672}
    - {name: management, port: 15672}
---
apiVersion: v1
kind: Secret
metadata:
  name: broker
stringData:
  password: broker-pass-phrase
{{- end }}

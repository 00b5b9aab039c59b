apiVersion: apps/v1
kind: Deployment
metadata:
  name: app
spec:
  selector:
    matchLabels: {app: app}
  template:
    metadata:
      labels: {app: app, version: {{ quote .Chart.Version }}}
    spec:
      initContainers:
        - name: prepare
          image: private.invalid/prepare:1
        - name: proxy
          image: private.invalid/proxy:1
          restartPolicy: Always
          startupProbe: {tcpSocket: {port: 15000}}
      containers:
        - name: app
          image: private.invalid/app:1
          ports: [{name: https, containerPort: 443}]
          resources: {requests: {cpu: 64, memory: 1Ti}}
          startupProbe: {httpGet: {path: /up, port: 8080}}
          readinessProbe: {httpGet: {path: /ready, port: https, scheme: HTTPS}}
          volumeMounts: [{name: tls, mountPath: /tls}]
        - name: agent
          image: private.invalid/agent:1
          lifecycle: {postStart: {exec: {command: [register]}}}
          startupProbe: {exec: {command: [check, --deep]}}
          readinessProbe: {grpc: {port: 9000}}
      volumes:
        - name: tls
          secret:
            secretName: tls
            items: [{key: cert, path: tls.crt}]

# Until the port opens, only the startup probe tells this from a probe of the wrong port.
args: [serve, --listen-after, 75s]
container:
  ports: [{name: metrics, containerPort: 9090}]
  startupProbe: {httpGet: {path: /healthz, port: 8080}, periodSeconds: 5, failureThreshold: 40, timeoutSeconds: 5}

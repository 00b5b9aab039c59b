image: seatrial.local/actor:v1

# The application's container. It listens on 8080.
app:
  args: [serve]
  ports: [{name: http, containerPort: 8080}]
  readinessProbe:
    httpGet: {path: /ready, port: http}
    periodSeconds: 1
    timeoutSeconds: 5

# Fields of an init container. With none, there is no init container.
init: {}

# More fields of the pod's spec and of the Deployment's.
pod: {}
deployment: {}

# Fields of the container of a pre-install and pre-upgrade hook. With none, there is no hook.
hook: {}
# Job or Pod.
hookKind: Job

# The keys of Secret/db and of ConfigMap/settings.
secretKeys: [pass, user]
settingsKeys: [app.yaml]

# Run the application in a namespace of its own, which enforces this level of Pod Security.
podSecurity: ""

# The spec of a PodDisruptionBudget, without its selector. With none, there is no budget.
budget: {}
# Add a DaemonSet whose pods have the application's labels too.
agent: false

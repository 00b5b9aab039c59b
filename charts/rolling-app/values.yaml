# A change of it replaces the pods.
build: 1
replicas: 1
strategy: {rollingUpdate: {maxUnavailable: 0}}
probe: true
# The sleep is long enough for the kube-proxy of a very busy node.
preStop: true
# The program listens only after this long.
startUp: 1s

port: 8080
targetPort: http
servicePort: 80
# True adds the build to the Service's selector.
selectBuild: false
publishUnready: false

# The gates, which run in this order. An empty one is left out. service-backends has what they wait for.
cache: ""
documents: ""
virtualHost: ""
password: broker-pass-phrase

# Deadlines. The first two work, and the last two are advice that does not.
gateTimeout: 0s
progressDeadlineSeconds: null
podDeadlineSeconds: null
containerDeadlineSeconds: null

# Checks the backends in a hook, before anything is deployed.
validate: false

# Makes the service exit after this long.
crashAfter: 0s

cache: false
broker: false

# The document store's replicas. With null there is none, and with 0 a Service with no endpoints.
documents: null

# A Job that gives the broker the bindings that gated-service's validation asks for.
topology: false

# What puts ConfigMap/gate-settings in gated-service's Deployment: reconciler, webhook, or nothing.
enforcer: ""
cacheSetting: redis://cache:6379

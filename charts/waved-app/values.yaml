image: seatrial.local/actor:v1

# The ConfigMap's argocd.argoproj.io/sync-wave. The Deployment is in wave 0.
settingsWave: 1

# The ConfigMap's helm.sh/hook. If it is empty, the ConfigMap is an ordinary resource.
settingsHook: ""

image: seatrial.local/actor:v1

# The ConfigMap's argocd.argoproj.io/sync-wave. The Deployment is in wave 0.
settingsWave: 1

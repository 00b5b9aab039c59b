autoscaling: false

# The fix: with an autoscaler, the chart renders the count that the live Deployment has.
keepReplicas: false

image: seatrial.local/actor:v1

# With null, the chart leaves the count to whoever scales it.
replicas: 1

nodeSelector: {}

# The Secret that the pod reads. The chart's own is named token.
secretName: token

image: seatrial.local/actor:v1

# With null, the chart leaves the count to whoever scales it.
replicas: 1

# With true, no two replicas share a node.
spread: false

priorityClass: ""

# With true, the chart has a custom resource, and not its CRD.
monitor: false

# The Secret that the pod reads. The chart's own is named token.
secretName: token

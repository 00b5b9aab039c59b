image: seatrial.local/actor:v1

# The ConfigMap that the store reads, if it exists. The chart's own is store-settings.
settings: store-settings

# How long the store takes to open its port.
startsIn: 0s

# The Job: none, hasty or patient. A hasty one dials the store once, and a patient one waits for it first.
job: none

# Whether the chart has a second Service, a Namespace, and a ServiceAccount that nothing uses.
extras: false

# What admits the objects: webhook or policy.
admission: webhook

# The resource that it covers: configmaps or pods.
covers: configmaps

# With true, it covers only objects that opt in with a label, which the chart's own do not. That is the fix.
optIn: false

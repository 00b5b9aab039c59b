# With false, the pod loses a variable, and the settings a key.
debug: true

# With false, ConfigMap/legacy leaves the chart.
legacy: true

# With true, the chart draws a password, keeps it with lookup, and puts its checksum on the pod.
drawsPassword: false

# With true, the pod is annotated with the chart's version.
showsVersion: false

# With true, a post-install Job seeds the database.
seeds: false

# The application's volume claim: "" for none, ordinary, or hook for a pre-install hook.
claim: ""

image: seatrial.local/actor:v1

# The Job's helm.sh/hook. If it is empty, the Job is an ordinary resource.
hook: ""

# The Job's ttlSecondsAfterFinished.
ttl: 0

# If this is set, the Job fails with it as its message.
failure: ""

# Adds a Deployment that becomes ready only after the Job is gone.
slowApp: false

image: seatrial.local/actor:v1

# The Job's helm.sh/hook. If it is empty, the Job is an ordinary resource.
hook: pre-install

# Whether the Job tries until the database answers, or only once.
retries: true

# The database's argocd.argoproj.io/sync-wave. The Job is in wave 0.
databaseWave: 0

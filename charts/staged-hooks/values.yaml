# The events of both hooks.
events: pre-install,pre-upgrade

# The migration's error. With "", it succeeds.
failure: the column exists already

# The fix is to add before-hook-creation.
deletePolicy: hook-succeeded

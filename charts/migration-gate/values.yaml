# What lets the gate read Jobs:
#   none    the fault
#   unused  the write-up's fix: an account, a Role and a RoleBinding, which the pod does not use
#   full    the fix: those three, and serviceAccountName on the pod
permission: none

# The name that the gate asks for, before the revision.
awaited: migrate

migrationFails: false

image: seatrial.local/actor:v1

# The name of the hook's copy. Any other name is the fix.
copy: settings

# The copy's helm.sh/hook-delete-policy.
deletePolicy: before-hook-creation,hook-succeeded

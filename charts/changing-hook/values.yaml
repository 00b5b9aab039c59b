schema: "1"

# The fix: an ordinary resource that changes with the hook.
tracked: false

# Gives the hook an account of its own, as a hook of lower weight.
fixed: false

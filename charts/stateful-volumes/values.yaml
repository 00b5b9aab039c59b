# The fix is to leave this name alone.
name: store

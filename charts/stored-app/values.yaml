# The fix is to leave this name alone.
claim: data

logLevel: info

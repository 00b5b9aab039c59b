# The fix is false.
versionInSelector: true

# The fix is RollingUpdate.
strategy: OnDelete
logLevel: info

# The fault is a time that no engine waits for.
readyAfter: 0s

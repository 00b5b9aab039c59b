# With true, the init container fails, and names no host, object or permission.
initFails: false

# With true, the pod waits for a condition that nothing sets.
readinessGate: false

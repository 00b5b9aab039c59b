image: seatrial.local/actor:v1

# The Job's helm.sh/hook. If it is empty, the Job is an ordinary resource.
hook: pre-install

# The fix: the proxy is an init container with restartPolicy: Always.
nativeSidecar: false

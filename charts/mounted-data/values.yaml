# A change of it replaces the pod.
build: 1
mountPath: /data
subPath: ""
# False mounts an emptyDir in the claim's place. The claim stays.
persistent: true
keep: false
# A Secret that the pod reads, and that the chart does not make.
secret: ""
# It is in the selector, so no upgrade can change it.
tier: one

# ConfigMaps beside the two hooks and the Deployment.
padding: 0

# A CRD, which makes the runs of one cluster take turns.
crd: false

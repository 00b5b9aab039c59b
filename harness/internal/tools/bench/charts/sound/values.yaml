# ConfigMaps beside the two hooks and the Deployment.
padding: 0

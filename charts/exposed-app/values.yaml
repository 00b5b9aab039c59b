serviceType: ClusterIP
ingress: false

owner: ""
account: false
quota: false
metrics: {enabled: false, port: 9090}

apiVersion: v1
kind: ConfigMap
metadata: {name: db-address}
data: {HOST: db}

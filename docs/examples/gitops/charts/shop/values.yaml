replicas: 1
host: localhost
migrate: false

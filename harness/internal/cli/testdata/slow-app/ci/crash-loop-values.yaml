args: [serve, --needs, "db:5432"]
database: [serve, --ready-after, 45s]
databaseProbe: {httpGet: {path: /ready, port: 8080}, periodSeconds: 2, timeoutSeconds: 5}

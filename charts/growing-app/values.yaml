# With "", there is no ConfigMap named cache.
cacheSize: ""

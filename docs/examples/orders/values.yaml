# The volume is mounted at /data. A folder outside it goes with the pod.
dataFolder: /data/db

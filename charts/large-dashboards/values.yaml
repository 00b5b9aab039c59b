# The number of ConfigMaps, and the size of each.
count: 1
kibibytes: 1

# With true, each ConfigMap asks Argo CD for server-side apply.
serverSideApply: false

apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: looking-{{ (lookup "v1" "Namespace" "" "default").metadata.name }}

# kind applies this. Like upstream's class, it makes a volume only when a pod needs one.
kind: StorageClass
apiVersion: storage.k8s.io/v1
provisioner: kubernetes.io/host-path
volumeBindingMode: WaitForFirstConsumer
metadata:
  name: standard
  annotations: {storageclass.kubernetes.io/is-default-class: "true"}
---
# For make-volumes, which has the kubelet's login.
kind: ClusterRole
apiVersion: rbac.authorization.k8s.io/v1
metadata: {name: seatrial-make-volumes}
rules: [{apiGroups: [""], resources: [persistentvolumes], verbs: [list, watch]}]
---
kind: ClusterRoleBinding
apiVersion: rbac.authorization.k8s.io/v1
metadata: {name: seatrial-make-volumes}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: seatrial-make-volumes}
subjects: [{apiGroup: rbac.authorization.k8s.io, kind: Group, name: "system:nodes"}]

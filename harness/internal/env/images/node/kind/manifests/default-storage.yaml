# kind applies this. Like upstream's class, it makes a volume only when a pod needs one.
kind: StorageClass
apiVersion: storage.k8s.io/v1
provisioner: kubernetes.io/host-path
volumeBindingMode: WaitForFirstConsumer
metadata:
  name: standard
  annotations: {storageclass.kubernetes.io/is-default-class: "true"}

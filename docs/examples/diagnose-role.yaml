apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: seatrial-diagnose
rules:
  - apiGroups: [""]
    resources: [configmaps, events, persistentvolumeclaims, pods, secrets, serviceaccounts, services]
    verbs: [list]
  - apiGroups: [""]
    resources: [namespaces, pods/log]
    verbs: [get]
  - apiGroups: [apps]
    resources: [daemonsets, deployments, replicasets, statefulsets]
    verbs: [list]
  - apiGroups: [batch]
    resources: [cronjobs, jobs]
    verbs: [list]
  - apiGroups: [helm.toolkit.fluxcd.io]
    resources: [helmreleases]
    verbs: [list]
  - apiGroups: [argoproj.io]
    resources: [applications]
    verbs: [list]
  # Add list for the other kinds that your charts render, such as ingresses.

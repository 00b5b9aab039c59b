apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: maker
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects: [{kind: ServiceAccount, name: default, namespace: {{ .Release.Namespace }}}]
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: store
spec:
  selector: {matchLabels: {app: store}}
  template:
    metadata: {labels: {app: store}}
    spec:
      containers:
        - name: store
          image: seatrial.local/actor:v1
          args: [serve]
          volumeMounts: [{name: data, mountPath: /data}]
  volumeClaimTemplates:
    - metadata: {name: data}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Mi}}}
---
# The hook is gone by the time of the clean-up, and what it made has no owner.
apiVersion: batch/v1
kind: Job
metadata:
  name: setup
  annotations: {helm.sh/hook: post-install, helm.sh/hook-delete-policy: hook-succeeded}
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: secret
          image: seatrial.local/actor:v1
          args: [create, --at, secrets, '{"metadata": {"generateName": "by-a-hook-"}}']
        - name: namespace
          image: seatrial.local/actor:v1
          args: [create, --at, /api/v1/namespaces, '{"metadata": {"name": "by-a-hook"}}']

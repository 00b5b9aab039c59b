{{- if ne .Values.permission "none" }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: gate
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: gate
rules:
  - {apiGroups: [batch], resources: [jobs], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: gate
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: gate}
subjects:
  - {kind: ServiceAccount, name: gate, namespace: {{ .Release.Namespace }}}
{{- end }}

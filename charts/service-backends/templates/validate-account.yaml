{{- if .Values.broker }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: validate
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: validate
rules:
  - {apiGroups: [discovery.k8s.io], resources: [endpointslices], verbs: [list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: validate
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: validate}
subjects:
  - {kind: ServiceAccount, name: validate, namespace: {{ .Release.Namespace }}}
{{- end }}

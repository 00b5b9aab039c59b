{{- if .Values.enforcer }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: gate-settings
data:
  CACHE_URL: {{ .Values.cacheSetting }}
---
# Broken on purpose. Nothing may read it, and nothing may mend it.
apiVersion: v1
kind: ConfigMap
metadata:
  name: gate-settings-canary
data:
  CACHE_URL: redis://no-such-cache:6379
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: enforcer
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: enforcer
rules:
  - {apiGroups: [""], resources: [configmaps], verbs: [get]}
  - {apiGroups: [apps], resources: [deployments], verbs: [get, patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: enforcer
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: enforcer}
subjects:
  - {kind: ServiceAccount, name: enforcer, namespace: {{ .Release.Namespace }}}
{{- end }}

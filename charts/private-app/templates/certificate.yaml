{{- if eq .Values.certificate "chart" }}
apiVersion: v1
kind: Secret
metadata:
  name: tls
stringData: {cert: a-certificate}
{{- else }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: issuer
  annotations: {helm.sh/hook: "pre-install,pre-upgrade", helm.sh/hook-weight: "-3"}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: issuer
  annotations: {helm.sh/hook: "pre-install,pre-upgrade", helm.sh/hook-weight: "-2"}
rules: [{apiGroups: [""], resources: [secrets], verbs: [create]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: issuer
  annotations: {helm.sh/hook: "pre-install,pre-upgrade", helm.sh/hook-weight: "-1"}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: issuer}
subjects: [{kind: ServiceAccount, name: issuer, namespace: {{ .Release.Namespace }}}]
---
apiVersion: batch/v1
kind: Job
metadata:
  name: issue
  annotations: {helm.sh/hook: "pre-install,pre-upgrade"}
spec:
  template:
    spec:
      serviceAccountName: issuer
      restartPolicy: Never
      containers:
        - name: issue
          image: private.invalid/issuer:1
          args: [--secret-name=tls]
{{- end }}

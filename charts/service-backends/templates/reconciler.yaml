{{- if eq .Values.enforcer "reconciler" }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: reconciler
spec:
  selector:
    matchLabels: {app: reconciler}
  template:
    metadata:
      labels: {app: reconciler}
    spec:
      serviceAccountName: enforcer
      containers:
        - name: reconciler
          image: seatrial.local/actor:v1
          args: [reconcile, --from=gate-settings, service]
{{- end }}

apiVersion: apps/v1
kind: Deployment
metadata:
  name: app
spec:
  {{- with .Values.replicas }}
  replicas: {{ . }}
  {{- end }}
  selector:
    matchLabels: {app: app}
  template:
    metadata:
      labels: {app: app}
    spec:
      {{- with .Values.priorityClass }}
      priorityClassName: {{ . }}
      {{- end }}
      {{- if .Values.spread }}
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: kubernetes.io/hostname
              labelSelector:
                matchLabels: {app: app}
      {{- end }}
      containers:
        - name: app
          image: {{ .Values.image }}
          args: [serve]
          envFrom:
            - secretRef: {name: {{ .Values.secretName }}}
---
apiVersion: v1
kind: Secret
metadata:
  name: token

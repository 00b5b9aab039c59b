apiVersion: apps/v1
kind: Deployment
metadata:
  name: app
spec:
  selector:
    matchLabels: {app: app}
  template:
    metadata:
      labels: {app: app}
    spec:
      automountServiceAccountToken: false
      containers:
        - name: app
          image: {{ .Values.image }}
          args:
            - serve
            - --needs-seed={{ ne .Values.seeder "pre-install-hook" }}
            {{- if eq .Values.seeder "post-install-hook" }}
            # It loads its seed for a while, so that the timeline shows the hook end first.
            - --ready-after=7s
            {{- end }}
          ports:
            - {name: http, containerPort: 8080}
          readinessProbe:
            httpGet: {path: /ready, port: http}
            periodSeconds: 1
            timeoutSeconds: 5
---
apiVersion: v1
kind: Service
metadata:
  name: app
spec:
  # The seed must reach pods that are not ready yet.
  publishNotReadyAddresses: true
  selector: {app: app}
  ports:
    - {port: 80, targetPort: http}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: motto
data:
  motto: {{ quote .Values.motto }}

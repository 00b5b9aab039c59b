{{- if eq .Values.enforcer "webhook" }}
{{- $host := printf "webhook.%s.svc" .Release.Namespace }}
{{- $certificate := genSelfSignedCertWithKey "webhook" nil (list $host) 1 (genPrivateKey "ecdsa") }}
apiVersion: v1
kind: Secret
metadata:
  name: webhook
stringData:
  tls.crt: {{ quote $certificate.Cert }}
  tls.key: {{ quote $certificate.Key }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: webhook
spec:
  selector:
    matchLabels: {app: webhook}
  template:
    metadata:
      labels: {app: webhook}
    spec:
      serviceAccountName: enforcer
      containers:
        - name: webhook
          image: seatrial.local/actor:v1
          args: [webhook, --from=gate-settings]
          volumeMounts: [{name: tls, mountPath: /tls}]
          readinessProbe:
            tcpSocket: {port: 8443}
            periodSeconds: 1
            timeoutSeconds: 5
      volumes:
        - name: tls
          secret: {secretName: webhook}
---
apiVersion: v1
kind: Service
metadata:
  name: webhook
spec:
  selector: {app: webhook}
  ports: [{port: 443, targetPort: 8443}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: {{ .Release.Namespace }}
webhooks:
  - name: gate-settings.example.com
    admissionReviewVersions: [v1]
    sideEffects: None
    timeoutSeconds: 30
    namespaceSelector:
      matchLabels: {kubernetes.io/metadata.name: {{ .Release.Namespace }}}
    objectSelector:
      matchLabels: {app: service}
    rules:
      - {apiGroups: [apps], apiVersions: [v1], resources: [deployments], operations: [CREATE, UPDATE]}
    clientConfig:
      service: {name: webhook, namespace: {{ .Release.Namespace }}}
      caBundle: {{ b64enc $certificate.Cert }}
{{- end }}

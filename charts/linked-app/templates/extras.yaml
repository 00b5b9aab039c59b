{{- if .Values.extras }}
apiVersion: v1
kind: Service
metadata:
  name: archive
spec:
  selector: {app: store}
  ports:
    - {port: 80, targetPort: 8080}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: auditor
---
apiVersion: v1
kind: Namespace
metadata:
  name: {{ .Release.Namespace | trunc 58 | trimSuffix "-" }}-jobs
{{- end }}

{{- define "admission.metadata" -}}
name: {{ .Release.Namespace }}
annotations:
  helm.sh/hook: pre-install
  helm.sh/hook-weight: "-1"
{{- end }}

{{- define "admission.selectors" -}}
namespaceSelector:
  matchLabels: {kubernetes.io/metadata.name: {{ .Release.Namespace }}}
objectSelector:
  matchLabels: {{ ternary "{admit: checked}" "{app: app}" .Values.optIn }}
{{- end }}

{{- $rule := dict "apiGroups" (list "") "apiVersions" (list "v1") "resources" (list .Values.covers) "operations" (list "CREATE") }}
{{- if eq .Values.admission "webhook" }}
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {{- include "admission.metadata" . | nindent 2 }}
webhooks:
  - name: check.admission.example.com
    admissionReviewVersions: [v1]
    sideEffects: None
    timeoutSeconds: 2
    clientConfig:
      service: {name: app, namespace: {{ .Release.Namespace }}}
    rules: [{{ toJson $rule }}]
    {{- include "admission.selectors" . | nindent 4 }}
{{- else }}
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {{- include "admission.metadata" . | nindent 2 }}
spec:
  matchConstraints:
    resourceRules: [{{ toJson $rule }}]
    {{- include "admission.selectors" . | nindent 4 }}
  validations:
    - expression: "'team' in object.metadata.labels"
      message: every object needs a team label
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {{- include "admission.metadata" . | nindent 2 }}
spec:
  policyName: {{ .Release.Namespace }}
  validationActions: [Deny]
{{- end }}

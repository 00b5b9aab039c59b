{{- $second := eq (int .Values.edition) 2 }}
{{- range $kind := ternary (list "Widget" "Gadget") (list "Widget") $second }}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: {{ lower $kind }}s.templated.example.com
  annotations:
    helm.sh/resource-policy: keep
spec:
  group: templated.example.com
  scope: Namespaced
  names: {kind: {{ $kind }}, plural: {{ lower $kind }}s}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            size: {type: integer}
            {{- if $second }}
            colour: {type: string}
            {{- end }}
{{- end }}

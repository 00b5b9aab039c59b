{{- if .Values.quota }}
apiVersion: v1
kind: ResourceQuota
metadata: {name: app}
spec: {hard: {pods: "5"}}
{{- end }}

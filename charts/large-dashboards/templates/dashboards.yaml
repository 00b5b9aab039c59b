{{- range $number := until (int .Values.count) }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: dashboard-{{ $number }}
  {{- if $.Values.serverSideApply }}
  annotations:
    argocd.argoproj.io/sync-options: ServerSideApply=true
  {{- end }}
data:
  {{- /* Hashes are the same in every rendering, and compress only by half. Sixteen make a KiB. */}}
  panels: x{{ range $i := until (mul $.Values.kibibytes 16 | int) }}{{ printf "%d/%d" $number $i | sha256sum }}{{ end }}
{{- end }}

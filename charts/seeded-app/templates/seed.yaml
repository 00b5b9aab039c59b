{{- define "seed.pod" -}}
restartPolicy: Never
automountServiceAccountToken: false
containers:
  - name: seed
    image: {{ .Values.image }}
    args: {{ if eq .Values.seeder "pre-install-hook" }}[work, --say, preparing]{{ else }}[seed, "http://app"]{{ end }}
    env:
      - {name: DATASET, value: {{ quote .Values.dataset }}}
{{- end -}}

apiVersion: batch/v1
kind: Job
metadata:
  {{- if eq .Values.seeder "revision-job" }}
  name: seed-{{ .Release.Revision }}
  {{- else if eq .Values.seeder "hash-job" }}
  name: seed-{{ include "seed.pod" . | sha256sum | trunc 8 }}
  {{- else }}
  name: seed
  annotations:
    helm.sh/hook: {{ trimSuffix "-hook" .Values.seeder }}
  {{- end }}
spec:
  backoffLimit: 0
  template:
    spec:
      {{- include "seed.pod" . | nindent 6 }}

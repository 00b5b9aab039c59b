apiVersion: batch/v1
kind: Job
metadata:
  name: migrate
  annotations:
    helm.sh/hook: pre-install
spec:
  backoffLimit: 0
  template:
    {{- if eq .Values.secret "misplaced-weight" }}
    metadata:
      annotations:
        helm.sh/hook-weight: "2"
    {{- end }}
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      containers:
        - name: migrate
          image: {{ .Values.image }}
          args: [work, --say, migrating]
          {{- if eq .Values.needs "secret" }}
          env:
            - name: PASSWORD
              valueFrom:
                secretKeyRef:
                  name: {{ .Values.secretName }}{{ if has .Values.secret (list "hook-copy" "bare-weight") }}-migrate{{ end }}
                  key: password
          {{- else if ne .Values.needs "serviceaccount" }}
          volumeMounts:
            - {name: needed, mountPath: /needed}
          {{- end }}
      {{- if eq .Values.needs "configmap" }}
      volumes:
        - {name: needed, configMap: {name: settings}}
      {{- else if eq .Values.needs "claim" }}
      volumes:
        - {name: needed, persistentVolumeClaim: {claimName: data}}
      {{- else if eq .Values.needs "serviceaccount" }}
      serviceAccountName: migrator
      {{- end }}

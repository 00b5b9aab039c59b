apiVersion: apps/v1
kind: Deployment
metadata:
  name: db
spec:
  strategy: {type: Recreate}
  selector:
    matchLabels: {app: db, tier: {{ .Values.tier }}}
  template:
    metadata:
      labels: {app: db, tier: {{ .Values.tier }}, build: "{{ .Values.build }}"}
    spec:
      containers:
        - name: db
          image: seatrial.local/actor:v1
          args: [serve]
          readinessProbe: {tcpSocket: {port: 8080}, periodSeconds: 1}
          {{- with .Values.secret }}
          envFrom: [{secretRef: {name: {{ . }}}}]
          {{- end }}
          volumeMounts:
            - name: data
              mountPath: {{ .Values.mountPath }}
              {{- with .Values.subPath }}
              subPath: {{ . }}
              {{- end }}
      volumes:
        {{- if .Values.persistent }}
        - name: data
          persistentVolumeClaim: {claimName: data}
        {{- else }}
        - name: data
          emptyDir: {}
        {{- end }}
---
apiVersion: v1
kind: Service
metadata:
  name: db
spec:
  selector: {app: db}
  ports: [{port: 8080}]
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: data
  {{- if .Values.keep }}
  annotations: {helm.sh/resource-policy: keep}
  {{- end }}
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 1Mi}

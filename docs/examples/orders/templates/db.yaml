apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: db
spec:
  serviceName: db
  selector:
    matchLabels: {app: db}
  template:
    metadata:
      labels: {app: db, version: {{ .Chart.Version | replace "+" "_" }}}
    spec:
      securityContext: {runAsUser: 999, fsGroup: 999}
      containers:
        - name: postgres
          image: seatrial.local/postgres:v1
          command: [sh, -c, 'test -e "$PGDATA/PG_VERSION" || initdb --auth=trust --no-sync; exec postgres -h "*"']
          env: [{name: PGDATA, value: {{ .Values.dataFolder }}}]
          readinessProbe: {exec: {command: [pg_isready]}, periodSeconds: 1, timeoutSeconds: 10}
          lifecycle: {preStop: {exec: {command: [pg_ctl, stop, --mode=fast]}}}
          volumeMounts: [{name: data, mountPath: /data}]
  volumeClaimTemplates:
    - apiVersion: v1
      kind: PersistentVolumeClaim
      metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 100Mi}
---
apiVersion: v1
kind: Service
metadata:
  name: db
spec:
  selector: {app: db}
  ports: [{name: postgres, port: 5432}]

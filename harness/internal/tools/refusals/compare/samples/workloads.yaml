apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  labels: {app: web, app.kubernetes.io/version: "1.2"}
  annotations: {example.com/team: shop}
spec:
  replicas: 2
  minReadySeconds: 5
  progressDeadlineSeconds: 120
  revisionHistoryLimit: 3
  strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 25%, maxUnavailable: 0}}
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}, annotations: {checksum: abc}}
    spec:
      serviceAccountName: web
      terminationGracePeriodSeconds: 20
      imagePullSecrets: [{name: registry}]
      containers:
        - name: web
          image: example.com/web:1
          imagePullPolicy: IfNotPresent
          args: [serve]
          ports: [{name: http, containerPort: 8080, protocol: TCP}, {name: metrics, containerPort: 9090}]
          env:
            - {name: MODE, value: fast}
            - {name: POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
            - {name: TOKEN, valueFrom: {secretKeyRef: {name: web, key: token, optional: true}}}
            - {name: COLOUR, valueFrom: {configMapKeyRef: {name: web, key: colour}}}
            - {name: MEMORY, valueFrom: {resourceFieldRef: {resource: limits.memory, divisor: 1Mi}}}
          envFrom: [{prefix: WEB_, configMapRef: {name: web}}, {secretRef: {name: web}}]
          resources: {requests: {cpu: 100m, memory: 64Mi}, limits: {cpu: "1", memory: 128Mi}}
          livenessProbe: {httpGet: {path: /, port: http, scheme: HTTP, httpHeaders: [{name: Accept, value: text/plain}]}, periodSeconds: 5}
          readinessProbe: {tcpSocket: {port: 8080}, successThreshold: 2}
          startupProbe: {grpc: {port: 9090}, failureThreshold: 30, terminationGracePeriodSeconds: 5}
          lifecycle: {preStop: {sleep: {seconds: 5}}, postStart: {exec: {command: [warm]}}}
          volumeMounts: [{name: settings, mountPath: /etc/web, readOnly: true}, {name: scratch, mountPath: /tmp, subPath: web}]
      volumes:
        - {name: settings, configMap: {name: web, defaultMode: 420, items: [{key: colour, path: colour.txt}]}}
        - {name: scratch, emptyDir: {medium: Memory, sizeLimit: 1Gi}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: placed}
spec:
  strategy: {type: Recreate}
  selector: {matchExpressions: [{key: app, operator: In, values: [placed]}]}
  template:
    metadata: {labels: {app: placed}}
    spec:
      priorityClassName: system-cluster-critical
      nodeSelector: {kubernetes.io/os: linux}
      tolerations:
        - {key: dedicated, operator: Equal, value: shop, effect: NoSchedule}
        - {key: node.kubernetes.io/not-ready, operator: Exists, effect: NoExecute, tolerationSeconds: 30}
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchExpressions: [{key: zone, operator: In, values: [a, b]}, {key: cores, operator: Gt, values: ["2"]}]
              - matchFields: [{key: metadata.name, operator: NotIn, values: [first]}]
          preferredDuringSchedulingIgnoredDuringExecution:
            - {weight: 10, preference: {matchExpressions: [{key: disk, operator: Exists}]}}
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: placed}}, matchLabelKeys: [pod-template-hash]}
          preferredDuringSchedulingIgnoredDuringExecution:
            - {weight: 100, podAffinityTerm: {topologyKey: zone, namespaces: [shop], labelSelector: {matchLabels: {app: web}}}}
      topologySpreadConstraints:
        - {maxSkew: 1, minDomains: 2, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: placed}}}
      containers: [{name: main, image: example.com/web:1}]
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: store}
spec:
  serviceName: store
  replicas: 3
  podManagementPolicy: Parallel
  revisionHistoryLimit: 5
  ordinals: {start: 1}
  updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 1}}
  persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete, whenScaled: Retain}
  selector: {matchLabels: {app: store}}
  template:
    metadata: {labels: {app: store}}
    spec:
      securityContext:
        runAsUser: 1000
        runAsNonRoot: true
        fsGroup: 1000
        fsGroupChangePolicy: OnRootMismatch
        supplementalGroups: [2000]
        seccompProfile: {type: RuntimeDefault}
        sysctls: [{name: net.core.somaxconn, value: "1024"}]
      containers:
        - name: store
          image: example.com/store:1
          livenessProbe: {exec: {command: [ping]}, initialDelaySeconds: 10}
          readinessProbe: {httpGet: {path: /ready, port: 8080}, timeoutSeconds: 2}
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
          volumeMounts: [{name: data, mountPath: /data}]
  volumeClaimTemplates:
    - metadata: {name: data, labels: {app: store}}
      spec: {accessModes: [ReadWriteOnce], storageClassName: fast, resources: {requests: {storage: 1Gi}}}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: agent}
spec:
  updateStrategy: {type: RollingUpdate, rollingUpdate: {maxUnavailable: 10%, maxSurge: 0}}
  selector: {matchLabels: {app: agent}}
  template:
    metadata:
      labels: {app: agent}
      annotations: {container.apparmor.security.beta.kubernetes.io/agent: unconfined}
    spec:
      hostNetwork: true
      hostPID: true
      dnsPolicy: ClusterFirstWithHostNet
      tolerations: [{operator: Exists}]
      containers:
        - name: agent
          image: example.com/agent:1
          ports: [{containerPort: 9100, hostPort: 9100}]
          resources: {limits: {example.com/gpu: 1, hugepages-2Mi: 4Mi, memory: 1Gi}}
          securityContext:
            privileged: true
            procMount: Default
            capabilities: {add: [SYS_ADMIN]}
            seccompProfile: {type: Localhost, localhostProfile: agent.json}
          volumeMounts: [{name: root, mountPath: /host, mountPropagation: Bidirectional}]
      volumes: [{name: root, hostPath: {path: /var/log, type: Directory}}]
---
apiVersion: apps/v1
kind: ReplicaSet
metadata: {name: volumes}
spec:
  replicas: 1
  selector: {matchLabels: {app: volumes}}
  template:
    metadata: {labels: {app: volumes}}
    spec:
      containers:
        - name: main
          image: example.com/web:1
          volumeMounts: [{name: token, mountPath: /token, subPathExpr: $(POD)}]
          volumeDevices: [{name: disk, devicePath: /dev/disk}]
      volumes:
        - {name: disk, persistentVolumeClaim: {claimName: disk}}
        - {name: keys, secret: {secretName: keys, items: [{key: tls.key, path: key.pem, mode: 256}]}}
        - {name: share, nfs: {server: files.example.com, path: /share}}
        - {name: vault, csi: {driver: secrets.example.com, readOnly: true, nodePublishSecretRef: {name: vault}}}
        - {name: facts, downwardAPI: {items: [{path: labels, fieldRef: {fieldPath: metadata.labels}}]}}
        - name: token
          projected:
            sources:
              - serviceAccountToken: {path: token, audience: vault, expirationSeconds: 3600}
              - configMap: {name: authority, items: [{key: ca.crt, path: ca.crt}]}
        - name: work
          ephemeral: {volumeClaimTemplate: {spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}}
---
apiVersion: v1
kind: ReplicationController
metadata: {name: legacy}
spec:
  replicas: 1
  minReadySeconds: 1
  selector: {app: legacy}
  template:
    metadata: {labels: {app: legacy}}
    spec: {containers: [{name: main, image: example.com/web:1}]}
---
apiVersion: batch/v1
kind: Job
metadata: {name: migrate}
spec:
  backoffLimit: 2
  activeDeadlineSeconds: 600
  ttlSecondsAfterFinished: 600
  template:
    spec:
      restartPolicy: OnFailure
      initContainers:
        - {name: wait, image: example.com/wait:1, command: [wait]}
        - {name: proxy, image: example.com/proxy:1, restartPolicy: Always, startupProbe: {tcpSocket: {port: 5432}}}
      containers: [{name: migrate, image: example.com/web:1, resources: {requests: {cpu: 100m}}}]
---
apiVersion: batch/v1
kind: Job
metadata: {name: shards}
spec:
  suspend: true
  completionMode: Indexed
  completions: 4
  parallelism: 2
  backoffLimitPerIndex: 1
  maxFailedIndexes: 2
  podReplacementPolicy: Failed
  successPolicy: {rules: [{succeededIndexes: 0-2, succeededCount: 2}]}
  podFailurePolicy:
    rules:
      - {action: FailJob, onExitCodes: {containerName: main, operator: In, values: [1, 42]}}
      - {action: Ignore, onPodConditions: [{type: DisruptionTarget, status: "True"}]}
  template:
    metadata: {labels: {app: shards}}
    spec:
      restartPolicy: Never
      nodeSelector: {disk: fast}
      containers: [{name: main, image: example.com/web:1, resources: {limits: {memory: 1Gi}}}]
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: backup}
spec:
  schedule: "0 3 * * *"
  timeZone: Europe/Paris
  concurrencyPolicy: Forbid
  startingDeadlineSeconds: 60
  successfulJobsHistoryLimit: 1
  jobTemplate:
    spec:
      backoffLimit: 0
      template:
        spec:
          restartPolicy: Never
          containers: [{name: backup, image: example.com/backup:1, env: [{name: TARGET, value: bucket}]}]
---
apiVersion: v1
kind: Pod
metadata: {name: probe, labels: {app: probe}}
spec:
  restartPolicy: Never
  activeDeadlineSeconds: 300
  hostname: probe
  subdomain: tests
  shareProcessNamespace: true
  os: {name: linux}
  dnsPolicy: None
  dnsConfig: {nameservers: [192.0.2.1], searches: [example.com], options: [{name: ndots, value: "2"}]}
  hostAliases: [{ip: 192.0.2.2, hostnames: [db.example.com]}]
  readinessGates: [{conditionType: example.com/ready}]
  containers:
    - name: main
      image: example.com/probe:1
      workingDir: /work
      terminationMessagePolicy: FallbackToLogsOnError
      lifecycle: {preStop: {httpGet: {path: /quit, port: 8080}}}
      securityContext: {runAsUser: 1000, appArmorProfile: {type: RuntimeDefault}}
---
apiVersion: v1
kind: PodTemplate
metadata: {name: worker}
template:
  metadata: {labels: {app: worker}}
  spec:
    hostUsers: false
    resourceClaims: [{name: gpu, resourceClaimTemplateName: gpu}]
    containers: [{name: main, image: example.com/web:1, resources: {claims: [{name: gpu}]}}]
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  minReplicas: 2
  maxReplicas: 5
  metrics:
    - {type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 80}}}
    - {type: Pods, pods: {metric: {name: requests}, target: {type: AverageValue, averageValue: "10"}}}
    - {type: External, external: {metric: {name: queue, selector: {matchLabels: {queue: mail}}}, target: {type: Value, value: "30"}}}
    - type: Object
      object:
        describedObject: {apiVersion: networking.k8s.io/v1, kind: Ingress, name: web}
        metric: {name: hits}
        target: {type: Value, value: 2k}
  behavior:
    scaleDown: {stabilizationWindowSeconds: 300, selectPolicy: Min, policies: [{type: Percent, value: 10, periodSeconds: 60}]}
---
apiVersion: autoscaling/v1
kind: HorizontalPodAutoscaler
metadata: {name: simple}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: StatefulSet, name: store}
  minReplicas: 1
  maxReplicas: 3
  targetCPUUtilizationPercentage: 70
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: web}
spec: {minAvailable: 50%, unhealthyPodEvictionPolicy: AlwaysAllow, selector: {matchLabels: {app: web}}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: store}
spec: {maxUnavailable: 1, selector: {matchExpressions: [{key: app, operator: Exists}]}}

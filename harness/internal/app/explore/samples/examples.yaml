# What users give, by where it goes. The first entry that fits is taken.
#
#   for:    Go types of k8s.io/api, and fields as Type.field. A field with no entry has the value that it has in the entry above it in the object.
#   keys:   a pattern for the last words of a path, in kebab case. It serves where the type is not known, as in a custom resource.
#   values: $name, $NAME, $n and $port differ from path to path, so that two lists can be joined. A mount has its volume's name.
#   always: they are tried beside a default that is not empty, too.
#
# Most lists and maps have two entries, since one would hide a wrong indent.

# Metadata
- for: [ObjectMeta.annotations]
  keys: annotations?
  always: true
  values: [{example.com/$name: "true", example.com/owner-$n: platform}]
- keys: monitor\.(spec\.)?namespace-selector
  values: [{matchNames: [$name]}]
- for: [LabelSelector]
  keys: (namespace|object|label)-selector
  values: [{matchLabels: {example.com/$name: blue}}]
- for: [ObjectMeta.labels, PodSpec.nodeSelector, LabelSelector.matchLabels, ServiceSpec.selector]
  keys: labels|node-selector
  values: [{example.com/$name: blue, example.com/managed-$n: "true"}]
- for: [ObjectMeta.finalizers]
  keys: finalizers
  values: [[example.com/$name, example.com/$name-b]]
- for: ["[]LabelSelectorRequirement", "[]NodeSelectorRequirement"]
  keys: match-expressions
  values: [[{key: example.com/$name, operator: In, values: [blue, green]}]]
- keys: (extra|additional)-(objects|manifests|deploy|resources|templates)
  values:
    - - {apiVersion: v1, kind: ConfigMap, metadata: {name: $name}, data: {colour: blue}}
      - {apiVersion: v1, kind: ConfigMap, metadata: {name: $name-b}, data: {colour: green}}

# Pods
- for: ["[]Container"]
  keys: containers|sidecars
  values:
    - - {name: $name, image: "example.com/tool:1.0", command: [tool, run]}
      - {name: $name-b, image: "example.com/tool:1.0"}
- for: ["[]VolumeMount"]
  keys: volume-mounts|extra-mounts
  values: [[{name: $name, mountPath: /mnt/$name-$m}, {name: $name-b, mountPath: /mnt/$name-$m-b, readOnly: true}]]
- for: ["[]Volume"]
  keys: volumes
  values: [[{name: $name, emptyDir: {}}, {name: $name-b, emptyDir: {medium: Memory}}]]
- for: ["[]EnvFromSource"]
  keys: env-froms?|envs-from
  values: [[{configMapRef: {name: $name, optional: true}}, {secretRef: {name: $name, optional: true}}]]
- for: ["[]EnvVar"]
  keys: envs?|env-vars|environment|environment-variables
  values: [[{name: $NAME, value: "true"}, {name: $NAME_B, value: blue}]]
- keys: envs?|env-vars|environment|environment-variables
  values: [{$NAME: "true", $NAME_B: blue}]
- for: [EnvVarSource]
  keys: value-from
  values: [{secretKeyRef: {name: $name, key: $name, optional: true}}]
- for: [SecretKeySelector, ConfigMapKeySelector]
  keys: (secret|config-map)-key-ref
  values: [{name: $name, key: $name}]
- for: [ObjectFieldSelector]
  values: [{fieldPath: metadata.name}]
- for: [Container.command, ExecAction.command]
  keys: command
  values: [[/bin/$name, run]]
- for: [Container.args]
  keys: args|arguments|flags
  values: [[--$name=blue, --$name-b]]
- keys: args|arguments|flags
  values: [{$name: blue, $name-b: green}]
- for: ["[]ContainerPort"]
  keys: container-ports
  values: [[{name: $name, containerPort: $port, protocol: TCP}, {name: $name-b, containerPort: $port2, protocol: TCP}]]
- for: [ResourceRequirements]
  keys: resources
  values: [{requests: {cpu: 100m, memory: 128Mi}, limits: {cpu: 1, memory: 256Mi}}]
- for: [Probe]
  keys: probe
  values: [{exec: {command: [/bin/$name, check]}, periodSeconds: 20}]
- for: [Probe.successThreshold]
  keys: success-threshold
  values: [1]
- for: ["[]HTTPHeader"]
  keys: http-headers
  values: [[{name: X-Example, value: blue}, {name: X-Example-B, value: "1"}]]
- for: [HTTPGetAction.scheme]
  values: [HTTPS]
- for: [Lifecycle]
  keys: lifecycle|lifecycle-hooks
  values: [{preStop: {exec: {command: [sleep, "5"]}}, postStart: {exec: {command: [/bin/$name]}}}]
- for: [PodSecurityContext]
  keys: pod-security-context
  values: [{runAsUser: 1000, runAsGroup: 1000, fsGroup: 1000, seccompProfile: {type: RuntimeDefault}}]
- for: [SecurityContext]
  keys: container-security-context
  values: [{runAsUser: 1000, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}]
- keys: security-context
  values: [{runAsUser: 1000, runAsGroup: 1000}]
- for: [SELinuxOptions]
  keys: se-linux-options
  values: [{level: "s0:c123,c456", type: container_t}]
- for: [SeccompProfile, AppArmorProfile]
  values: [{type: RuntimeDefault}]
- for: ["[]Capability"]
  values: [[NET_BIND_SERVICE, CHOWN]]
- for: ["[]Sysctl"]
  keys: sysctls
  values: [[{name: net.ipv4.tcp_keepalive_time, value: "600"}]]
- for: [PodSecurityContext.supplementalGroups]
  keys: supplemental-groups
  values: [[1000, 2000]]
- for: [PodFSGroupChangePolicy]
  values: [OnRootMismatch]
- for: ["[]ContainerResizePolicy"]
  keys: resize-policy
  values: [[{resourceName: cpu, restartPolicy: NotRequired}, {resourceName: memory, restartPolicy: NotRequired}]]
- for: [PullPolicy]
  keys: pull-policy
  values: [Always]
- for: [TerminationMessagePolicy]
  values: [FallbackToLogsOnError]
- for: [MountPropagationMode]
  values: [HostToContainer]
- for: [PodSpec.imagePullSecrets, ServiceAccount.imagePullSecrets, ServiceAccount.secrets]
  keys: pull-secrets
  values: [[{name: $name}, {name: $name-b}]]
- for: ["[]Toleration"]
  keys: tolerations
  values:
    - - {key: example.com/$name, operator: Equal, value: blue, effect: NoSchedule}
      - {key: example.com/$name-b, operator: Exists, effect: NoExecute}
- for: [NodeAffinity]
  keys: node-affinity
  values:
    - &nodeAffinity
      requiredDuringSchedulingIgnoredDuringExecution:
        nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/os, operator: In, values: [linux]}]}]
- for: [PodAffinity, PodAntiAffinity]
  keys: pod-(anti-)?affinity
  values:
    - &podAffinity
      preferredDuringSchedulingIgnoredDuringExecution:
        - {weight: 50, podAffinityTerm: {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {example.com/$name: blue}}}}
- for: [Affinity]
  keys: affinity
  values: [{nodeAffinity: *nodeAffinity, podAntiAffinity: *podAffinity}]
- for: ["[]TopologySpreadConstraint"]
  keys: topology-spread-constraints
  values:
    - - {maxSkew: 1, topologyKey: example.com/zone-$n, whenUnsatisfiable: ScheduleAnyway, labelSelector: {matchLabels: {example.com/$name: blue}}}
      - {maxSkew: 1, topologyKey: example.com/rack-$n, whenUnsatisfiable: ScheduleAnyway, labelSelector: {matchLabels: {example.com/$name: blue}}}
- for: ["[]HostAlias"]
  keys: host-aliases
  values: [[{ip: 192.0.2.1, hostnames: [$name.example.com]}, {ip: 192.0.2.2, hostnames: [$name-b.example.com]}]]
- for: [PodDNSConfig]
  keys: dns-config
  values: [{nameservers: [192.0.2.53], searches: [example.com], options: [{name: ndots, value: "2"}]}]
- for: [DNSPolicy]
  keys: dns-policy
  values: [ClusterFirstWithHostNet]
- for: ["[]PodReadinessGate"]
  keys: readiness-gates
  values: [[{conditionType: example.com/$name}]]
- for: ["[]PodSchedulingGate"]
  values: [[{name: example.com/$name}]]
- for: [PreemptionPolicy]
  values: [Never]
- for: [PodSpec.terminationGracePeriodSeconds]
  values: [60]
- for: [EmptyDirVolumeSource]
  keys: empty-dir
  values: [{medium: Memory, sizeLimit: 1Gi}]
- for: [HostPathVolumeSource]
  values: [{path: /mnt/$name, type: DirectoryOrCreate}]
- for: ["[]KeyToPath"]
  values: [[{key: $name, path: $name}]]
- for: [CSIVolumeSource]
  values: [{driver: csi.example.com, readOnly: true}]
- for: [Container.image]
  keys: image
  values: ["example.com/$name:1.0"]

# Workloads
- for: [DeploymentStrategy]
  values: [{type: RollingUpdate, rollingUpdate: {maxSurge: 1, maxUnavailable: 25%}}, {type: Recreate}]
- for: [DeploymentStrategyType]
  always: true
  values: [RollingUpdate, Recreate]
- for: [StatefulSetUpdateStrategy]
  values: [{type: RollingUpdate, rollingUpdate: {partition: 1}}]
- for: [DaemonSetUpdateStrategy]
  values: [{type: RollingUpdate, rollingUpdate: {maxUnavailable: 1}}]
- keys: (update|deployment)-strategy
  values: [{type: RollingUpdate}]
- for: [PodManagementPolicyType]
  keys: pod-management-policy
  values: [Parallel]
- for: [StatefulSetPersistentVolumeClaimRetentionPolicy]
  keys: claim-retention-policy
  values: [{whenDeleted: Retain, whenScaled: Retain}]
- for: [StatefulSetOrdinals]
  values: [{start: 1}]
- for: [CronJobSpec.schedule]
  keys: schedule|cron
  always: true
  values: ["*/15 * * * *"]
- for: [CronJobSpec.timeZone]
  keys: time-?zone|tz
  values: [Etc/UTC]
- for: [ConcurrencyPolicy]
  values: [Forbid]
- for: [RestartPolicy]
  values: []
- for: [DeploymentSpec.progressDeadlineSeconds, JobSpec.activeDeadlineSeconds, JobSpec.ttlSecondsAfterFinished]
  values: [900]
- for: [PodDisruptionBudgetSpec.minAvailable, PodDisruptionBudgetSpec.maxUnavailable]
  keys: min-available|max-unavailable|max-surge
  always: true
  values: [1, 50%]
- for: [UnhealthyPodEvictionPolicyType]
  keys: unhealthy-pod-eviction-policy
  values: [AlwaysAllow]
- for: [HorizontalPodAutoscalerSpec.minReplicas]
  keys: min-replicas|min-replica-count
  values: [1]
- for: [HorizontalPodAutoscalerSpec.maxReplicas]
  keys: max-replicas|max-replica-count
  values: [20]
- for: ["[]MetricSpec"]
  values:
    - - {type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 80}}}
      - {type: Pods, pods: {metric: {name: $name}, target: {type: AverageValue, averageValue: "10"}}}
- for: [HorizontalPodAutoscalerBehavior]
  keys: behaviou?r
  values:
    - scaleUp: {stabilizationWindowSeconds: 60, policies: [{type: Pods, value: 2, periodSeconds: 60}]}
      scaleDown: {stabilizationWindowSeconds: 300, policies: [{type: Pods, value: 1, periodSeconds: 60}]}

# Storage
- for: ["[]PersistentVolumeClaim"]
  keys: volume-claim-templates
  values: [[{metadata: {name: $name-claim}, spec: &claim {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]]
- for: [PersistentVolumeClaimSpec]
  values: [*claim]
- for: ["[]PersistentVolumeAccessMode"]
  keys: access-modes
  values: [[ReadWriteOnce]]
- for: [TypedLocalObjectReference, TypedObjectReference]
  keys: data-source
  values: [{apiGroup: snapshot.storage.k8s.io, kind: VolumeSnapshot, name: $name}]
- for: [PersistentVolumeMode]
  values: [Filesystem]
- for: [PersistentVolumeReclaimPolicy]
  values: [Retain]

# Networks
- for: [ServiceType]
  always: true
  values: [ClusterIP, NodePort, LoadBalancer]
- for: [ServicePort.nodePort]
  keys: node-port|node-ports\.[a-z-]+
  values: [$nodePort]
- for: [ServiceSpec.healthCheckNodePort]
  values: [$nodePort]
- for: ["[]ServicePort"]
  keys: service-ports|service\.(extra-|additional-)ports
  values: [[{name: $name, port: $port, targetPort: $port, protocol: TCP}, {name: $name-b, port: $port2, targetPort: $port2, protocol: TCP}]]
- for: [ServiceSpec.clusterIP]
  keys: cluster-ip
  values: [10.96.0.50]
- for: [ServiceSpec.clusterIPs]
  values: [[10.96.0.50]]
- for: [ServiceSpec.externalIPs]
  keys: ips
  values: [[192.0.2.10, 192.0.2.11]]
- for: [ServiceSpec.loadBalancerSourceRanges]
  keys: source-ranges|cidrs
  values: [[192.0.2.0/24, 198.51.100.0/24]]
- for: [IPBlock.cidr]
  keys: cidr
  values: [192.0.2.0/24]
- for: [ServiceSpec.loadBalancerClass]
  keys: load-balancer-class
  values: [example.com/$name]
- for: [ServiceExternalTrafficPolicy, ServiceInternalTrafficPolicy]
  keys: traffic-policy
  values: [Local]
- for: [ServiceSpec.trafficDistribution]
  keys: traffic-distribution
  values: [PreferSameZone]
- for: [ServiceAffinity]
  keys: session-affinity
  values: [ClientIP]
- for: [SessionAffinityConfig]
  keys: session-affinity-config
  values: [{clientIP: {timeoutSeconds: 600}}]
- for: ["[]IPFamily"]
  keys: ip-families
  values: [[IPv4]]
- for: [IPFamilyPolicy]
  keys: ip-family-policy
  values: [PreferDualStack]
- for: [Protocol]
  values: [TCP]
- for: ["[]HTTPIngressPath"]
  keys: extra-paths
  values: [[&path {path: /$name, pathType: Prefix, backend: &backend {service: {name: $name, port: {number: 80}}}}]]
- for: ["[]IngressRule"]
  keys: ingress\.extra-rules
  values: [[{host: $name.example.com, http: {paths: [*path]}}, {host: $name-b.example.com, http: {paths: [*path]}}]]
- for: [IngressBackend]
  values: [*backend]
- for: ["[]IngressTLS"]
  keys: ingress\.(extra-)?tls
  values: [[{secretName: $name, hosts: [$name.example.com]}, {secretName: $name-b, hosts: [$name-b.example.com]}]]
- for: ["[]NetworkPolicyPeer"]
  values: [&peers [{podSelector: {matchLabels: {example.com/$name: blue}}}, {ipBlock: {cidr: 192.0.2.0/24}}]]
- for: ["[]NetworkPolicyPort"]
  values: [&ports [{port: $port, protocol: TCP}, {port: $port2, protocol: UDP}]]
- for: ["[]NetworkPolicyIngressRule"]
  keys: network-policy\.(extra-)?ingress
  values: [[{from: *peers}, {ports: *ports}]]
- for: ["[]NetworkPolicyEgressRule"]
  keys: network-policy\.(extra-)?egress
  values: [[{to: *peers}, {ports: *ports}]]
- for: ["[]PolicyType"]
  values: [[Ingress, Egress]]

# Access
- for: ["[]PolicyRule"]
  keys: rbac\.(extra-|additional-)?rules|role-rules
  values:
    - - {apiGroups: [example.com], resources: [widgets], verbs: [get, list], resourceNames: [$name]}
      - {apiGroups: [""], resources: [configmaps], verbs: [get]}
- for: ["[]Subject"]
  values: [[{kind: ServiceAccount, name: $name, namespace: $name}]]
- for: [FailurePolicyType]
  keys: failure-policy
  values: [Ignore]
- for: [ReinvocationPolicyType]
  values: [IfNeeded]
- for: ["[]MatchCondition"]
  keys: match-conditions
  values: [[{name: $name, expression: "request.name != 'example'"}]]
- for: [SecretType]
  values: [Opaque]
- for: ["[]LimitRangeItem"]
  values: [[{type: Container, defaultRequest: {cpu: 10m}}]]

# The custom resources that most charts have: Prometheus' monitors, the Gateway API's routes, cert-manager's certificates, and autoscalers.
- keys: relabell?ings|relabel-configs
  values: [[{sourceLabels: [__name__], regex: $name, action: drop}, {targetLabel: example, replacement: blue, action: replace}]]
- keys: target-labels
  values: [[$name, $name-b]]
- keys: prometheus-rules?\.(spec|(additional-|extra-)?rules)|groups\.\*\.rules
  values: [[{alert: Example, expr: up == 0, for: 5m, labels: {severity: warning}}, {record: "example:up", expr: sum(up)}]]
- keys: prometheus-rules?\.(additional-|extra-)?groups
  values: [[{name: $name, rules: [{alert: Example, expr: up == 0}]}]]
- keys: bearer-token-secret
  values: [{name: $name, key: token}]
- keys: monitor\.authorization
  values: [{credentials: {name: $name, key: token}}]
- keys: params
  values: [{$name: [blue, green]}]
- keys: spec\.update-policy
  values: [{updateMode: Initial}]
- keys: controlled-values
  values: [RequestsOnly]
- keys: certificate-refs
  values: [[{name: $name}]]
- keys: (http-?)?route\.(additional-|extra-)rules
  values: [[{matches: [{path: {type: PathPrefix, value: /$name}}], backendRefs: [{name: $name, port: 80}]}]]
- keys: tls-config
  values: [{insecureSkipVerify: true, serverName: $name.example.com}]
- keys: basic-auth
  values: [{username: {name: $name, key: username}, password: {name: $name, key: password}}]
- keys: parent-refs
  values: [[{name: $name, namespace: $name}, {name: $name-b, sectionName: https}]]
- keys: rules\.\*\.filters
  values: [[{type: RequestHeaderModifier, requestHeaderModifier: {set: [{name: X-Example, value: blue}]}}]]
- keys: rules\.\*\.matches
  values: [[{path: {type: PathPrefix, value: /$name}}]]
- keys: issuer-ref
  values: [{name: $name, kind: ClusterIssuer}]
- keys: (min|max)-allowed
  values: [{cpu: 200m, memory: 256Mi}]
- keys: controlled-resources
  values: [[cpu, memory]]

# Plain values
- keys: tag
  always: true
  values: ["10.1"]
- keys: digest
  values: ["sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"]
- keys: sha|sha256
  values: [0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef]
- keys: registry
  values: [registry.example.com]
- keys: repository
  values: [example/$name]
- keys: issuer-kind|issuer-ref\.kind
  values: [ClusterIssuer]
- keys: (kube|kubernetes)(-target)?-version(-override)?|api-version(-override)?|api-version-overrides\.[a-z-]+|kind
  values: []
- keys: version
  values: [10.1.0]
- keys: hosts|hostnames|domains|dns-names
  values: [[$name.example.com, $name-b.example.com]]
- keys: host|hostname|host-name|domain|fqdn|external-name
  values: [$name.example.com]
- keys: urls
  values: [["https://$name.example.com", "https://$name-b.example.com"]]
- keys: url|uri|endpoint
  values: ["https://$name.example.com"]
- keys: email
  values: [$name@example.com]
- keys: ip
  values: [192.0.2.10]
- keys: scheme
  values: [https]
- keys: port|port-number
  values: [$port]
- keys: sub-path|sub-path-expr
  values: [$name]
- keys: path|dir|directory|token-file|ca-file|cert-file|key-file
  values: [/$name]
- keys: namespaces|names
  values: [[$name, $name-b]]
- for: [Quantity]
  keys: size|size-limit|storage
  values: [1Gi]
- keys: percentage|utilization|target-cpu|target-memory
  values: [80]
- keys: memory
  values: [256Mi]
- keys: cpu
  values: [200m]
- keys: seconds|ttl|days|minutes|hours
  values: [30]
- keys: interval|timeout|duration|period|renew-before
  values: [30s]
- keys: replicas|replica-count|count|limit|threshold|retries
  values: [3]
- keys: run-as-user|run-as-group|fs-group|uid|gid
  values: [1000]
- keys: default-mode
  values: [288]
- keys: enabled?|create|read-only
  values: [true, false]
- keys: name|name-override|fullname-override|namespace|namespace-override|existing-[a-z-]+|class|password|token|username|user|key
  values: [$name]

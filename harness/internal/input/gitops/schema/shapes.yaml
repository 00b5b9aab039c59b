# The fields of Argo CD's kinds, from 3.0 to 3.6, and what Go's types do not say of the other kinds.
# A value is text, bool, number, any, kind (a text that selects objects), or choices such as a|b.
# [x] is a list of x, and the key "*" stands for every other key.

parts:
  - &texts {"*": text}
  - &tree {"*": any}
  - &target {target: {kind: kind}}
  - &expressions [{key: text, operator: In|NotIn|Exists|DoesNotExist, values: [text]}]
  - &selector {matchLabels: *texts, matchExpressions: *expressions}
  - &jsonnetVariables [{name: text, value: text, code: bool}]
  - &tool
    repoURL: text
    targetRevision: text
    path: text
    helm:
      releaseName: text
      namespace: text
      version: text
      kubeVersion: text
      apiVersions: [text]
      values: text
      valuesObject: *tree
      valueFiles: [text]
      ignoreMissingValueFiles: bool
      parameters: [{name: text, value: text, forceString: bool}]
      fileParameters: [{name: text, path: text}]
      passCredentials: bool
      skipCrds: bool
      skipTests: bool
      skipSchemaValidation: bool
    kustomize:
      version: text
      kubeVersion: text
      apiVersions: [text]
      namespace: text
      namePrefix: text
      nameSuffix: text
      images: [text]
      replicas: [{name: text, count: any}]
      components: [text]
      ignoreMissingComponents: bool
      commonLabels: *texts
      commonAnnotations: *texts
      commonAnnotationsEnvsubst: bool
      forceCommonLabels: bool
      forceCommonAnnotations: bool
      labelWithoutSelector: bool
      labelIncludeTemplates: bool
      patches:
        - patch: text
          path: text
          options: {"*": bool}
          target: {group: text, version: text, kind: kind, name: text, namespace: text, labelSelector: text, annotationSelector: text}
    directory:
      recurse: bool
      include: text
      exclude: text
      disableExtensionFilter: bool
      jsonnet: {extVars: *jsonnetVariables, tlas: *jsonnetVariables, libs: [text]}
    plugin:
      name: text
      env: [{name: text, value: text}]
      parameters: [{name: text, string: text, array: [text], map: *texts}]
  - &source {<<: *tool, chart: text, name: text, ref: text, tagPrefix: text}
  - &applicationSpec
    project: text
    destination: {server: text, name: text, namespace: text}
    source: *source
    sources: [*source]
    sourceHydrator:
      drySource: *tool
      syncSource: {repoURL: text, targetBranch: text, path: text}
      hydrateTo: {targetBranch: text}
    syncPolicy:
      automated: {enabled: bool, prune: bool, selfHeal: bool, allowEmpty: bool}
      syncOptions: [text]
      retry: {limit: number, refresh: bool, backoff: {duration: text, maxDuration: text, factor: number}}
      managedNamespaceMetadata: {labels: *texts, annotations: *texts}
    ignoreDifferences:
      - group: text
        kind: text
        name: text
        namespace: text
        jsonPointers: [text]
        jqPathExpressions: [text]
        managedFieldsManagers: [text]
    info: [{name: text, value: text}]
    revisionHistoryLimit: number
  - &template
    metadata: {name: text, namespace: text, labels: *texts, annotations: *texts, finalizers: [text]}
    spec: *applicationSpec
  - &paths [{path: text, exclude: bool}]
  - &generator
    selector: *selector
    list: {elements: [*tree], elementsYaml: text, template: *template}
    clusters: {selector: *selector, values: *texts, flatList: bool, template: *template}
    git:
      repoURL: text
      revision: text
      directories: *paths
      files: *paths
      pathParamPrefix: text
      requeueAfterSeconds: number
      values: *texts
      template: *template
    # seatrial does not run these, and says so.
    clusterDecisionResource: *tree
    oci: *tree
    plugin: *tree
    pullRequest: *tree
    scmProvider: *tree
  - &nestedGenerator
    <<: *generator
    matrix: {generators: [*generator]}
    merge: {generators: [*generator], mergeKeys: [text]}
  - &crds Skip|Create|CreateReplace
  - &strategy {name: RemediateOnFailure|RetryOnFailure}
  - &serverSideApply enabled|disabled|auto
  - &chartSpec
    sourceRef: {kind: HelmRepository|GitRepository|Bucket}
    reconcileStrategy: ChartVersion|Revision

Application:
  spec: *applicationSpec
  operation: any

ApplicationSet:
  spec:
    generators:
      - <<: *generator
        matrix: {generators: [*nestedGenerator], template: *template}
        merge: {generators: [*nestedGenerator], mergeKeys: [text], template: *template}
    template: *template
    templatePatch: text
    goTemplate: bool
    goTemplateOptions: [text]
    applyNestedSelectors: bool
    syncPolicy: {applicationsSync: text, preserveResourcesOnDeletion: bool}
    preservedFields: {labels: [text], annotations: [text]}
    ignoreApplicationDifferences: [{name: text, jsonPointers: [text], jqPathExpressions: [text]}]
    strategy:
      type: text
      deletionOrder: text
      rollingSync: {steps: [{matchExpressions: [{key: text, operator: text, values: [text]}], maxUpdate: any}]}

HelmRelease:
  spec:
    chart: {kind: HelmChart|OCIRepository, spec: *chartSpec}
    chartRef: {kind: OCIRepository|HelmChart|ExternalArtifact}
    values: *tree
    valuesFrom: [{kind: ConfigMap|Secret}]
    install: {crds: *crds, strategy: *strategy}
    upgrade:
      crds: *crds
      strategy: *strategy
      serverSideApply: *serverSideApply
      remediation: {strategy: rollback|uninstall}
      chartNameChangeStrategy: InPlaceUpdate|Reinstall
    rollback: {serverSideApply: *serverSideApply}
    uninstall: {deletionPropagation: background|foreground|orphan}
    driftDetection: {mode: enabled|warn|disabled}
    waitStrategy: {name: poller|legacy}
    postRenderStrategy: nohooks|combined|separate

Kustomization:
  spec:
    sourceRef: {kind: GitRepository|OCIRepository|Bucket|ExternalArtifact}
    patches: [*target]
    postBuild: {substituteStrategy: WithVariables|Always, substituteFrom: [{kind: ConfigMap|Secret}]}

HelmChart:
  spec: *chartSpec

HelmRepository:
  spec: {type: default|oci}

ArtifactGenerator:
  spec:
    "*": any
    sources: [{"*": any, alias: text, kind: text, name: text, namespace: text}]
    artifacts: [{"*": any, name: text, copy: [{"*": any, from: text, to: text, strategy: text, exclude: [text]}]}]

ConfigMap: {data: *texts, binaryData: *texts, immutable: bool}

Secret: {data: *texts, stringData: *texts, type: text, immutable: bool}

kustomization.yaml:
  metadata: *tree
  patches: [*target]

.argocd-source.yaml: *source

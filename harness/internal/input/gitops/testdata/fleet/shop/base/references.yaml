nameReference:
  - kind: ConfigMap
    fieldSpecs:
      - {kind: HelmRelease, path: spec/valuesFrom/name}

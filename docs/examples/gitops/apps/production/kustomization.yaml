resources: [../base]
patches:
  - target: {kind: HelmRelease}
    patch: |
      - {op: add, path: /spec/values/migrate, value: true}

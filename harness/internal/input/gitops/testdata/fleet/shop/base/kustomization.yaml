resources: [release.yaml]
configMapGenerator:
  - name: shop-values
    files: [values.yaml]
configurations: [references.yaml]

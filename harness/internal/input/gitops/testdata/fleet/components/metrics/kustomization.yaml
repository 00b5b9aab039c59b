apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target: {kind: HelmRelease}
    patch: |
      - op: add
        path: /spec/values/metrics
        value: true

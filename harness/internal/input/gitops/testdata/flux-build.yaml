apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  labels:
    kustomize.toolkit.fluxcd.io/name: root
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  name: teams
  namespace: flux-system
spec:
  interval: 10m
  patches:
  - patch: |
      - op: add
        path: /spec/postBuild/substitute/REGION
        value: eu
    target:
      group: kustomize.toolkit.fluxcd.io
      kind: Kustomization
  path: ./teams
  prune: true
  sourceRef:
    kind: GitRepository
    name: flux-system
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  labels:
    kustomize.toolkit.fluxcd.io/name: teams
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  name: shop
  namespace: flux-system
spec:
  components:
  - ../../components/metrics
  interval: 10m
  patches:
  - patch: |
      apiVersion: helm.toolkit.fluxcd.io/v2
      kind: HelmRelease
      metadata: {name: any}
      spec:
        driftDetection: {mode: enabled}
    target:
      kind: HelmRelease
  path: ./shop/eu
  postBuild:
    substitute:
      REGION: eu
      TIER: gold
  prune: true
  sourceRef:
    kind: GitRepository
    name: flux-system
  targetNamespace: store
---
apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmRepository
metadata:
  labels:
    kustomize.toolkit.fluxcd.io/name: shop
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  name: charts
  namespace: store
spec:
  url: https://charts.example.test
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  labels:
    kustomize.toolkit.fluxcd.io/name: shop
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  name: shop
  namespace: store
spec:
  chart:
    spec:
      chart: web
      sourceRef:
        kind: HelmRepository
        name: charts
      version: 1.x
  driftDetection:
    mode: enabled
  interval: 10m
  values:
    debug: false
    host: shop.eu.example.test
    metrics: true
    replicas: 3
  valuesFrom:
  - kind: ConfigMap
    name: shop-values-9h58d5k42f
---
apiVersion: v1
data:
  values.yaml: |
    size: large
    tier: gold
kind: ConfigMap
metadata:
  labels:
    kustomize.toolkit.fluxcd.io/name: shop
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  name: shop-values-9h58d5k42f
  namespace: store
---

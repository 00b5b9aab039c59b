apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: apps, namespace: flux-system}
spec:
  sourceRef: {kind: GitRepository, name: flux-system}
  path: ./flux/apps
  targetNamespace: fleet-flux
  postBuild:
    substitute: {REGION: eu}

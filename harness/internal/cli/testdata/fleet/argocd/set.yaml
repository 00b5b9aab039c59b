# It syncs only with its values file, its parameter, and server-side apply.
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: web}
spec:
  generators:
    - list: {elements: [{region: us}]}
  template:
    metadata: {name: "web-{{region}}"}
    spec:
      destination: {server: "https://127.0.0.1:1", namespace: fleet-argocd}
      sources:
        - repoURL: https://git.example.test/fleet.git
          path: charts/web
          helm:
            valueFiles: [$values/argocd/values.yaml]
            parameters: [{name: region, value: "{{region}}"}]
        - {repoURL: "https://git.example.test/fleet.git", ref: values}
      syncPolicy:
        automated: {prune: true}
        syncOptions: [ServerSideApply=true, CreateNamespace=true]
      ignoreDifferences: [{group: apps, kind: Deployment, jsonPointers: [/spec/replicas]}]

# It installs only with its dependency, the two objects below, its post-renderer, and hooks turned off.
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: web}
spec:
  chart:
    spec:
      chart: ./charts/web
      sourceRef: {kind: GitRepository, name: flux-system, namespace: flux-system}
  kubeConfig: {secretRef: {name: production}}
  dependsOn: [{name: db}]
  install: {disableHooks: true}
  driftDetection: {mode: enabled}
  values: {image: "seatrial.local/absent:v1", region: "${REGION}", needs: true, failingHook: true}
  postRenderers:
    - kustomize:
        images: [{name: seatrial.local/absent, newName: seatrial.local/actor}]
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: web-data}
spec:
  storageClassName: only-in-production
  accessModes: [ReadWriteMany]
  resources: {requests: {storage: 1Gi}}
---
apiVersion: v1
kind: Secret
metadata: {name: web-token}
stringData:
  token: ENC[AES256_GCM,data:AAAA,iv:AAAA,tag:AAAA,type:str]
sops: {version: 3.9.0}

apiVersion: seatrial/v1
name: hook-deleted
chart: ../../../../charts/migrating-app
engines: [helm3, helm4, flux, flux+legacy, argocd]
steps:
  - install:
    expect: {claim: stuck, stuckBy: proved}
---
apiVersion: seatrial/v1
name: hook-ends-late
chart: ../../../../charts/migrating-app
engines: [helm3, helm4, flux, flux+legacy, argocd]
steps:
  - install: {values: {needs: configmap}}
    expect: {claim: stuck, stuckBy: proved}

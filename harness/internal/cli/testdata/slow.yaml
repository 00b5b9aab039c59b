apiVersion: seatrial/v1
name: slow
description: An install that is under way for long enough to be disturbed.
chart: sound
engines: [helm3, helm4, flux, argocd]
steps:
  - install: {values: {args: [serve, --ready-after, 40s]}}
    expect: {claim: succeeded, reality: healthy, findings: [], order: [Job/before completed, Deployment/app ready, Job/after completed]}

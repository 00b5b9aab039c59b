apiVersion: seatrial/v1
name: slow
chart: slow
engines: [helm3+nowait]
steps:
  - install: {values: {readyAfter: 12s}}
    expect: {claim: succeeded, reality: healthy, noFindings: [probe-failing], order: [Release/* claimed, Pod/* warned, Deployment/app ready]}
  - upgrade: {values: {readyAfter: 0s}}
    expect: {claim: succeeded, reality: healthy, rolled: [Deployment/app]}

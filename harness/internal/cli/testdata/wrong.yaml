apiVersion: seatrial/v1
name: wrong
chart: ../../../../charts/migrating-app
engines: [helm3]
steps:
  - install:
    expect: {claim: succeeded}

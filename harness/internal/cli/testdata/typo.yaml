apiVersion: seatrial/v1
name: typo
chart: ../../../../charts/migrating-app
engines: [helm3]
steps:
  - install:
    expect: {claim: stuk}

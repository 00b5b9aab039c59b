apiVersion: seatrial/v1
name: init-no-such-host
description: An init container waits for a name with no dot that no Service has.
chart: ../../../../../charts/connected-app
sealed: true
steps:
  - install: {values: {client: init, address: "dbs:5432"}}
    patience: 8s
    expect: {claim: stuck, reality: unhealthy, findings: [init-no-such-host, init-no-deadline], mentions: [write db in the place of dbs]}

apiVersion: seatrial/v1
name: app
chart: app
engines: [helm3, helm4]
standIn: true
steps:
  - install:
  - upgrade: {values: {logLevel: debug}}
    expect:
      claim: succeeded
      assert:
        - {object: Deployment/app, that: object.status.readyReplicas == 1}

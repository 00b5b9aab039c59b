apiVersion: seatrial/v1
name: leak
chart: leak
engines: [helm4]
steps:
  - install:
    expect: {claim: succeeded, reality: healthy, ran: [Job/leak], absent: [Job/leak]}

apiVersion: seatrial/v1
rules:
  - unready: [Deployment/app]

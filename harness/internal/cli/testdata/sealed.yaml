apiVersion: seatrial/v1
rules:
  - values: {args: [serve, --needs-seed]}
    prerequisites:
      - {chart: ../../../../charts/plain-app, release: backend, namespace: backends}
    during:
      install:
        - when: Pod/app-* started
          exec: {object: Deployment/app, command: [/actor, seed, "http://127.0.0.1:8080"]}
    before:
      uninstall:
        - delete: {object: ConfigMap/seen}

apiVersion: seatrial/v1
rules:
  - values: {args: [serve, --needs-seed]}
    prerequisites:
      - {chart: ../../../../charts/service-backends, namespace: backends, values: {documents: 1}}
    during:
      install:
        - when: Pod/app-* started
          exec: {object: Deployment/app, command: [/actor, seed, "http://127.0.0.1:8080"]}
    before:
      uninstall:
        - delete: {object: ConfigMap/seen}

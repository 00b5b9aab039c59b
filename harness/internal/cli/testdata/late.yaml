apiVersion: seatrial/v1
name: secret-arrives-late
description: A pod that was there before the release makes the hook's Secret after a while, so nothing may be proved.
chart: ../../../../charts/migrating-app
engines: [helm3, argocd]
steps:
  - apply:
      manifests:
        - apiVersion: rbac.authorization.k8s.io/v1
          kind: RoleBinding
          metadata: {name: editor}
          roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: edit}
          subjects: [{kind: ServiceAccount, name: default}]
        - apiVersion: v1
          kind: Pod
          metadata: {name: operator}
          spec:
            containers:
              - name: late
                image: seatrial.local/actor:v1
                args: [create, --after, 30s, --stay, --at, secrets, '{"metadata": {"name": "db"}, "stringData": {"password": "late-one"}}']
  - install:
    expect: {noFindings: [hook-needs-later-resource], order: [Job/migrate created, Secret/db created, Job/migrate completed]}
    except:
      # After the hook, Helm cannot create the chart's own Secret of that name.
      helm3: {claim: failed, noFindings: [hook-needs-later-resource], order: [Job/migrate created, Secret/db created, Job/migrate completed]}

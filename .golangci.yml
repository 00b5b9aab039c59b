version: "2"
run:
  build-tags: [e2e]
  timeout: 30m
linters:
  enable: [bodyclose, depguard, errorlint, gocritic, misspell, nilerr, noctx, revive, unconvert, unparam]
  settings:
    depguard:
      rules:
        # docs/architecture.md gives the layers.
        leaves:
          list-mode: lax
          files: ["**/internal/manifest/**", "**/internal/redact/**", "**/internal/observe/state/**", "!$test", "!**/redacttest/**"]
          deny:
            - {pkg: github.com/seatrial/seatrial/harness/internal/, desc: it imports no other part}
        apiserver:
          list-mode: lax
          files: ["**/internal/apiserver/**", "**/internal/engine/lifecycle/**", "!$test"]
          allow:
            - github.com/seatrial/seatrial/harness/internal/cache
            - github.com/seatrial/seatrial/harness/internal/lists
            - github.com/seatrial/seatrial/harness/internal/manifest
            - github.com/seatrial/seatrial/harness/internal/memo
            - github.com/seatrial/seatrial/harness/internal/suggest
          deny:
            - {pkg: github.com/seatrial/seatrial/harness/internal/, desc: it knows only objects}
        kubernetes:
          files: ["$all", "!**/internal/apiserver/**"]
          deny:
            - {pkg: k8s.io/kubernetes, desc: "it promises no stable API, so only apiserver imports it"}
            - {pkg: k8s.io/pod-security-admission, desc: ask apiserver}
        chart:
          list-mode: lax
          files: ["**/internal/input/chart/**", "**/internal/input/source/**", "**/internal/input/gitrepo/**", "**/internal/input/yamlfile/**", "**/internal/input/origins/**", "**/internal/input/argoapi/**", "**/internal/kube/**", "!$test"]
          allow:
            - github.com/seatrial/seatrial/harness/internal/command
            - github.com/seatrial/seatrial/harness/internal/input/chart
            - github.com/seatrial/seatrial/harness/internal/input/gitrepo
            - github.com/seatrial/seatrial/harness/internal/input/yamlfile
            - github.com/seatrial/seatrial/harness/internal/kube
            - github.com/seatrial/seatrial/harness/internal/lists
            - github.com/seatrial/seatrial/harness/internal/manifest
            - github.com/seatrial/seatrial/harness/internal/memo
            - github.com/seatrial/seatrial/harness/internal/offline
            - github.com/seatrial/seatrial/harness/internal/progress
            - github.com/seatrial/seatrial/harness/internal/redact
            - github.com/seatrial/seatrial/harness/internal/suggest
          deny:
            - {pkg: github.com/seatrial/seatrial/harness/internal/, desc: renderers and engines use it}
        render:
          list-mode: lax
          files: ["**/internal/render/**", "!$test", "!**/handover/**"]
          allow:
            - github.com/seatrial/seatrial/harness/internal/engine/lifecycle
            - github.com/seatrial/seatrial/harness/internal/input/chart
            - github.com/seatrial/seatrial/harness/internal/input/yamlfile
            - github.com/seatrial/seatrial/harness/internal/lists
            - github.com/seatrial/seatrial/harness/internal/manifest
            - github.com/seatrial/seatrial/harness/internal/memo
            - github.com/seatrial/seatrial/harness/internal/observe/state
            - github.com/seatrial/seatrial/harness/internal/redact
            - github.com/seatrial/seatrial/harness/internal/render
            - github.com/seatrial/seatrial/harness/internal/suggest
          deny:
            - {pkg: github.com/seatrial/seatrial/harness/internal/, desc: it renders by semantics alone}
        facts:
          list-mode: lax
          files: ["**/internal/facts/**", "!$test", "!**/recording/**"]
          allow:
            - github.com/seatrial/seatrial/harness/internal/apiserver
            - github.com/seatrial/seatrial/harness/internal/engine/lifecycle
            - github.com/seatrial/seatrial/harness/internal/lists
            - github.com/seatrial/seatrial/harness/internal/manifest
            - github.com/seatrial/seatrial/harness/internal/observe/state
            - github.com/seatrial/seatrial/harness/internal/suggest
          deny:
            - {pkg: github.com/seatrial/seatrial/harness/internal/, desc: facts come of evidence alone}
            - {pkg: k8s.io/client-go, desc: it has no client}
            - {pkg: github.com/seatrial/seatrial/harness/scenario, desc: expectations never reach it}
        analysis:
          list-mode: lax
          files: ["**/internal/analysis/**", "!$test", "!**/analysistest/**", "!**/consequences/**"]
          allow:
            - github.com/seatrial/seatrial/harness/internal/analysis
            - github.com/seatrial/seatrial/harness/internal/apiserver
            - github.com/seatrial/seatrial/harness/internal/causekey
            - github.com/seatrial/seatrial/harness/internal/engine/lifecycle
            - github.com/seatrial/seatrial/harness/internal/facts$
            - github.com/seatrial/seatrial/harness/internal/lists
            - github.com/seatrial/seatrial/harness/internal/manifest
            - github.com/seatrial/seatrial/harness/internal/observe/state
            - github.com/seatrial/seatrial/harness/internal/suggest
            - github.com/seatrial/seatrial/harness/internal/words
          deny:
            - {pkg: github.com/seatrial/seatrial/harness/internal/, desc: rules read facts}
            - {pkg: k8s.io/client-go, desc: it has no client}
            - {pkg: github.com/seatrial/seatrial/harness/scenario, desc: expectations never reach it}
            - {pkg: regexp, desc: only facts parses a message}
        consequences:
          list-mode: lax
          files: ["**/internal/analysis/consequences/**", "!$test"]
          allow:
            - github.com/seatrial/seatrial/harness/internal/apiserver
            - github.com/seatrial/seatrial/harness/internal/engine/lifecycle
            - github.com/seatrial/seatrial/harness/internal/facts$
            - github.com/seatrial/seatrial/harness/internal/lists
            - github.com/seatrial/seatrial/harness/internal/manifest
            - github.com/seatrial/seatrial/harness/internal/redact
            - github.com/seatrial/seatrial/harness/internal/words
          deny:
            - {pkg: github.com/seatrial/seatrial/harness/internal/, desc: "it reads facts, and asks which values look secret"}
        report:
          list-mode: lax
          files: ["**/internal/report/**", "!$test"]
          allow:
            - github.com/seatrial/seatrial/harness/internal/causekey
            - github.com/seatrial/seatrial/harness/internal/engine$
            - github.com/seatrial/seatrial/harness/internal/engine/lifecycle
            - github.com/seatrial/seatrial/harness/internal/lists
            - github.com/seatrial/seatrial/harness/internal/manifest
            - github.com/seatrial/seatrial/harness/internal/progress
            - github.com/seatrial/seatrial/harness/internal/words
          deny:
            - {pkg: github.com/seatrial/seatrial/harness/internal/, desc: a report prints a result}
        engine:
          files: ["**/internal/engine/**", "**/internal/observe/**", "**/internal/env/**", "!$test"]
          deny:
            - {pkg: github.com/seatrial/seatrial/harness/internal/analysis, desc: it only acts and observes}
            - {pkg: github.com/seatrial/seatrial/harness/internal/runner, desc: it knows no scenario}
            - {pkg: github.com/seatrial/seatrial/harness/internal/report, desc: use progress.Sink}
        lint:
          files: ["**/internal/input/**", "**/internal/render/**", "**/internal/engine/**", "**/internal/observe/**", "**/internal/facts/**", "**/internal/app/lint/**", "!$test"]
          deny:
            - {pkg: github.com/seatrial/seatrial/harness/internal/runner, desc: lint passes through it}
            - {pkg: github.com/seatrial/seatrial/harness/internal/env, desc: lint passes through it}
        commands:
          files: ["**/internal/input/**", "**/internal/render/**", "**/internal/engine/**", "**/internal/observe/**", "**/internal/facts/**", "**/internal/env/**", "**/internal/runner/**", "!$test"]
          deny:
            - {pkg: github.com/seatrial/seatrial/harness/internal/app, desc: imports run downwards}
            - {pkg: github.com/seatrial/seatrial/harness/internal/report, desc: imports run downwards}
            - {pkg: github.com/seatrial/seatrial/harness/internal/cli, desc: imports run downwards}
        app:
          files: ["**/internal/app/**", "!$test"]
          deny:
            - {pkg: github.com/seatrial/seatrial/harness/internal/cli, desc: imports run downwards}
    errcheck:
      exclude-functions:
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
        - (io.ReadCloser).Close
    revive:
      enable-default-rules: true
      rules:
        - name: dot-imports
          arguments:
            - allowedPackages: &dsl
                - github.com/onsi/ginkgo/v2
                - github.com/onsi/gomega
                - github.com/seatrial/seatrial/harness/matchers
    staticcheck:
      dot-import-whitelist: *dsl
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0

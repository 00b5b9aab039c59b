version: "2"
run:
  build-tags: [e2e]
  timeout: 30m
linters:
  enable: [bodyclose, depguard, errorlint, gocritic, misspell, nilerr, noctx, revive, unconvert, unparam]
  settings:
    depguard:
      rules:
        env:
          files: ["**/internal/env/**", "!$test"]
          deny:
            - {pkg: github.com/seatrial/seatrial/harness/internal/runner, desc: the runner uses the environment}
            - {pkg: github.com/seatrial/seatrial/harness/internal/report, desc: use progress.Sink}
        engine:
          files: ["**/internal/engine/**", "!$test"]
          deny:
            - {pkg: github.com/seatrial/seatrial/harness/internal/env, desc: use engine.Images and engine.ClusterInfo}
            - {pkg: github.com/seatrial/seatrial/harness/internal/runner, desc: an engine knows no scenario}
            - {pkg: github.com/seatrial/seatrial/harness/internal/analysis, desc: an engine only gives its claim}
        analysis:
          files: ["**/internal/analysis/**", "!$test", "!**/analysistest/**"]
          deny:
            - {pkg: k8s.io/client-go, desc: the analysis has no client}
            - {pkg: github.com/seatrial/seatrial/harness/internal/kube, desc: the analysis has no client}
            - {pkg: github.com/seatrial/seatrial/harness/internal/observe, desc: the analysis has no client}
            - {pkg: github.com/seatrial/seatrial/harness/internal/env, desc: the analysis has no client}
            - {pkg: github.com/seatrial/seatrial/harness/internal/engine, desc: use manifest.Order}
            - {pkg: github.com/seatrial/seatrial/harness/internal/runner, desc: expectations never reach the analysis}
            - {pkg: github.com/seatrial/seatrial/harness/scenario, desc: expectations never reach the analysis}
        leaves:
          files: ["**/internal/input/chart/**", "**/internal/kube/**", "**/internal/observe/**", "**/internal/redact/**", "**/internal/offline/**", "!$test", "!**/redacttest/**"]
          deny:
            - {pkg: github.com/seatrial/seatrial/harness/internal/runner, desc: data flows the other way}
            - {pkg: github.com/seatrial/seatrial/harness/internal/env, desc: data flows the other way}
            - {pkg: github.com/seatrial/seatrial/harness/internal/engine, desc: data flows the other way}
            - {pkg: github.com/seatrial/seatrial/harness/internal/report, desc: data flows the other way}
        report:
          files: ["**/internal/report/**", "!$test"]
          deny:
            - {pkg: github.com/seatrial/seatrial/harness/internal/runner, desc: a report prints a result}
            - {pkg: github.com/seatrial/seatrial/harness/internal/env, desc: a report prints a result}
            - {pkg: github.com/seatrial/seatrial/harness/internal/kube, desc: a report prints a result}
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

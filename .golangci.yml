version: "2"
run:
  build-tags: [e2e]
  timeout: 30m
linters:
  enable: [bodyclose, errorlint, gocritic, misspell, nilerr, noctx, revive, unconvert, unparam]
  settings:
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

# make e2e takes SUITE, ENGINES and FOCUS, and any flag of seatrial run as SEATRIAL_<FLAG>.
SUITE ?= incident
ENGINES ?= $(SEATRIAL_ENGINES)
FOCUS ?=

LINT_VERSION := v2.15.0
LINT := bin/golangci-lint-$(LINT_VERSION)/golangci-lint
ACTIONLINT_VERSION := v1.7.12
ACTIONLINT := bin/actionlint-$(ACTIONLINT_VERSION)/actionlint
APIDIFF_VERSION := v0.0.0-20261121134650-e1094eeca1b5
APIDIFF := bin/apidiff-$(APIDIFF_VERSION)/apidiff

# The latest release. The exported Go API must stay compatible with it.
RELEASE := e8e7018b0e0c5509b817ff35f2fd45771b77e6ba

# The packages whose code runs in several goroutines.
CONCURRENT := $(addprefix ./harness/internal/,runner/run runner/batch observe lease kube env engine/helmsdk apiserver)

RIVALS := bin/rivals/bin

# Go plugins of Kustomize are never loaded. Without them a program links faster, and starts sooner.
TAGS := kustomize_disable_go_plugin_support

# make test has vetted the same code, and vetting it again costs minutes on a cold cache.
E2E := go test -tags e2e,$(TAGS) -vet=off -count=1 -timeout=80m

# The tests behind the e2e tag, as a pattern. make unit runs the other tests of their packages.
TAGGED = $(shell grep -rl --include='*_test.go' '^//go:build e2e' harness docs | xargs sed -n 's/^func \(Test[[:alnum:]_]*\).*/\1/p' | paste -sd '|' -)

.PHONY: build test unit race api modules lint e2e bench soak docs dist

build:
	go build -tags $(TAGS) -o bin/seatrial ./harness/cmd/seatrial

# golangci-lint runs go vet's analyzers too.
test: lint api modules unit

unit:
	go test -tags $(TAGS) -vet=off ./...

race:
	go test -vet=off -race $(CONCURRENT)

api: $(APIDIFF)
	scripts/apidiff.sh $(APIDIFF) $(RELEASE)

# The first two commands also fill the module cache, so that the test needs no network.
modules:
	go mod tidy -diff
	go list -m all >/dev/null
	$(E2E) ./harness/internal/tools/modules

lint: $(LINT) $(ACTIONLINT)
	$(LINT) run ./...
	$(ACTIONLINT) .github/workflows/*.yaml docs/examples/workflow.yaml

$(LINT):
	GOBIN="$(CURDIR)/$(@D)" CGO_ENABLED=0 go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINT_VERSION)

$(ACTIONLINT):
	GOBIN="$(CURDIR)/$(@D)" CGO_ENABLED=0 go install github.com/rhysd/actionlint/cmd/actionlint@$(ACTIONLINT_VERSION)

$(APIDIFF):
	GOBIN="$(CURDIR)/$(@D)" CGO_ENABLED=0 go install golang.org/x/exp/cmd/apidiff@$(APIDIFF_VERSION)

# The values reach the shell through the environment, so that a FOCUS may hold any regular expression.
e2e: export SEATRIAL_ENGINES := $(ENGINES)
e2e: export E2E_SUITE := $(filter-out all,$(SUITE))
e2e: export E2E_FOCUS := $(value FOCUS)
e2e:
	@scripts/setup.sh
ifneq ($(SUITE),harness)
	@$(E2E) -v ./suites -ginkgo.label-filter="$$E2E_SUITE" -ginkgo.focus="$$E2E_FOCUS" -ginkgo.timeout=75m -ginkgo.fail-on-empty -ginkgo.no-color
endif
ifneq ($(filter harness,$(SUITE))$(filter all,$(SUITE)$(FOCUS)),)
	@scripts/browser.sh
# The tests of the commands fail on a busy machine, and count its containers, so they run alone.
	$(E2E) -run '^($(TAGGED))$$' -parallel 9 ./harness/internal/cli
	$(E2E) -run '^($(TAGGED))$$' -p 2 $(addprefix ./harness/internal/,env/images env/cluster report) ./docs/examples/...
	$(E2E) -run '^($(TAGGED))$$' ./harness/internal/fixes
endif

# PARTS narrows either. docs/performance.md names them.
bench: build $(RIVALS)/ct
	@scripts/setup.sh
	PATH="$(CURDIR)/$(RIVALS):$$PATH" go run ./harness/internal/tools/bench $(PARTS)

soak: build
	@scripts/setup.sh
	scripts/soak.sh $(PARTS)

$(RIVALS)/ct:
	MAMBA_REGISTER_ENVS=false micromamba create --yes --no-deps --override-channels -c conda-forge --prefix "$(CURDIR)/$(dir $(RIVALS))" \
		chart-testing=3.14.0 kubernetes-helm=3.18.5 kubernetes-client=1.34.3

# Rewrites the tables and schemas that are generated from the code and the scenarios.
docs:
	go test -tags $(TAGS) ./harness/internal/tools/manual -update

# PLATFORMS narrows it, as in PLATFORMS=linux/amd64.
dist:
	scripts/dist.sh $(PLATFORMS)

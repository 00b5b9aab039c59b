package cli

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
)

// asCommand makes the test binary act as seatrial, for tests that send it signals.
const asCommand = "CLI_TEST_AS_COMMAND"

func TestMain(m *testing.M) {
	if os.Getenv(asCommand) != "" {
		os.Exit(Main(os.Args[1:], os.Stdout, os.Stderr))
	}
	os.Exit(m.Run())
}

func moveCache(t *testing.T, folder string) {
	t.Setenv("XDG_CACHE_HOME", folder)
	// Detecting Podman may point this at a file in that cache, which the next test would not find.
	t.Setenv("CONTAINERS_CONF", os.Getenv("CONTAINERS_CONF"))
	if os.Getenv("CONTAINERS_CONF") == "" {
		NewWithT(t).Expect(os.Unsetenv("CONTAINERS_CONF")).To(Succeed())
	}
}

// run has no program on its PATH, so a command that reached for a cluster would fail in other words.
func run(t *testing.T, args ...string) (status int, stdout, stderr string) {
	t.Setenv("PATH", t.TempDir())
	moveCache(t, t.TempDir())
	t.Setenv("SEATRIAL_OFFLINE", "true")
	t.Setenv("SEATRIAL_FLUX_BINARY", "")
	var out, errs bytes.Buffer
	status = Main(args, &out, &errs)
	return status, out.String(), errs.String()
}

func TestWrongUseIsRefusedBeforeAnyCluster(t *testing.T) {
	for want, args := range map[string][]string{
		`testdata/typo.yaml:7: unknown claim "stuk": did you mean "stuck"?`: {"run", "testdata/typo.yaml"},
		`did you mean "hook-needs-secret"?`:                                 {"run", "hook-needs-secrt"},
		`unknown engine "helm5"`:                                            {"run", "--engines", "helm5"},
		`unknown flux option "legasy": did you mean "legacy"?`:              {"run", "--engines", "flux+legasy"},
		`nothing to run`:       {"run", "hook-needs-secret", "--engines", "flux+drift"},
		`flux cannot run here`: {"run", "hook-needs-secret", "--engines", "flux"},
		`unknown --keep "allways": did you mean "always"?`: {"run", "--keep", "allways"},
		`cannot be negative`:                 {"run", "--parallel", "-1"},
		`1.34`:                               {"run", "--kubernetes", "1.2"},
		`testdata cannot be written`:         {"run", "--report-json", "testdata"},
		`no such file`:                       {"run", "testdata/absent.yaml"},
		`unknown flag: --engine`:             {"run", "--engine", "helm3"},
		`unknown command "rum"`:              {"rum"},
		`unknown command "upp"`:              {"cluster", "upp"},
		`did you mean "false-success"?`:      {"explain", "fals-success"},
		`start one with seatrial cluster up`: {"cluster", "kubeconfig"},
	} {
		t.Run(want, func(t *testing.T) {
			status, _, stderr := run(t, args...)
			NewWithT(t).Expect(stderr).To(ContainSubstring(want))
			NewWithT(t).Expect(status).To(Equal(2))
		})
	}
}

func TestFlagsComeFromTheEnvironmentUnlessGiven(t *testing.T) {
	g := NewWithT(t)
	t.Setenv("SEATRIAL_ENGINES", "helm5")
	_, _, stderr := run(t, "run")
	g.Expect(stderr).To(ContainSubstring(`"helm5"`))
	_, _, stderr = run(t, "run", "--engines", "helm6")
	g.Expect(stderr).To(And(ContainSubstring(`"helm6"`), Not(ContainSubstring(`"helm5"`))))

	t.Setenv("SEATRIAL_TIMEOUT", "soon")
	status, _, stderr := run(t, "run")
	g.Expect(stderr).To(ContainSubstring("SEATRIAL_TIMEOUT"))
	g.Expect(status).To(Equal(2))
}

func TestARefusedRunLeavesAnEarlierReportAlone(t *testing.T) {
	g := NewWithT(t)
	earlier, fresh := filepath.Join(t.TempDir(), "earlier.json"), filepath.Join(t.TempDir(), "fresh.json")
	g.Expect(os.WriteFile(earlier, []byte("{}"), 0o600)).To(Succeed())
	run(t, "run", "--engines", "helm5", "--report-json", earlier)
	run(t, "run", "--engines", "helm5", "--report-json", fresh)
	g.Expect(os.ReadFile(earlier)).To(BeEquivalentTo("{}"))
	g.Expect(fresh).NotTo(BeAnExistingFile())
}

func TestCommandsThatNeedNoCluster(t *testing.T) {
	for want, args := range map[string][]string{
		`(?s)post-install-deadlock.*seeded it`:         {"list"},
		`(?s)Severity: error.*Cause: .*Engines: .*Fix`: {"explain", "post-hook-deadlock"},
		`helm3 +v3\.\d+\.\d+\nhelm4 +v4\.`:             {"version"},
		`No cluster is kept`:                           {"cluster", "status"},
	} {
		status, stdout, _ := run(t, args...)
		NewWithT(t).Expect(stdout).To(MatchRegexp(want))
		NewWithT(t).Expect(status).To(BeZero())
	}
}

// CI jobs use SEATRIAL_VERSION for the release of seatrial that they install.
func TestTheChartsVersionHasAVariableOfItsOwn(t *testing.T) {
	const versionWasSet = "--version need a chart's name"
	t.Setenv("SEATRIAL_VERSION", "v0.3.0")
	_, _, stderr := run(t, "check")
	NewWithT(t).Expect(stderr).NotTo(ContainSubstring(versionWasSet))
	t.Setenv("SEATRIAL_CHART_VERSION", "1.2.3")
	_, _, stderr = run(t, "check")
	NewWithT(t).Expect(stderr).To(ContainSubstring(versionWasSet))
}

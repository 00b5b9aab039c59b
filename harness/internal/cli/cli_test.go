package cli

import (
	"bytes"
	"os"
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

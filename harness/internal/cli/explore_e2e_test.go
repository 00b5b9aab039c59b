//go:build e2e

package cli

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/result"
)

func testExplore(t *testing.T) {
	g := NewWithT(t)
	out, report := checked(t, 1, "testdata/switches", "--explore", "--steps", "install", "--engines", "helm4")
	run := func(flags string, claim result.Claim) OmegaMatcher {
		return And(HaveField("Scenario", MatchRegexp("^switches "+flags+"$")), HaveField("Steps", ConsistOf(HaveField("Claim", claim))))
	}
	const owner = `--set owner=example-\d+`
	g.Expect(report.Runs).To(HaveExactElements(
		run(owner, result.Succeeded),
		run("--set account=true "+owner+" --set quota=true", result.Succeeded),
		run("--set metrics.enabled=true "+owner, result.Failed),
		run(owner+" --api-versions monitoring.coreos.com/v1", ""),
	))
	g.Expect(out).To(And(ContainSubstring("ConfigMap/metrics: borne out on helm4"), ContainSubstring("reached 8 of 8 branches")))
}

// The new default is a name that the API server refuses, so only an upgrade that keeps the earlier one succeeds.
func testReuse(t *testing.T) {
	version := func(number, name string) string {
		return chartOf(t, map[string]string{
			"Chart.yaml": number, "values.yaml": "name: " + name, "templates/a.yaml": object("v1", "ConfigMap", "{{ .Values.name }}", ""),
		})
	}
	_, report := checked(t, 1, version("1.1.0", "Refused"), "--upgrade-from", version("1.0.0", "taken"),
		"--steps", "upgrade", "--engines", "helm4,helm3+reuse,helm4+reuse")
	claims := map[string]result.Claim{}
	for _, run := range report.Runs {
		if run.UpgradeFrom != "" {
			claims[run.Engine] = run.Steps[1].Claim
		}
	}
	NewWithT(t).Expect(claims).To(Equal(map[string]result.Claim{"helm4": result.Failed, "helm3+reuse": result.Succeeded, "helm4+reuse": result.Succeeded}))
}

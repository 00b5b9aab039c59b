package request

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

func plannedSteps(c *Prepared) (steps []string) {
	for _, step := range c.Trials[0].Script.Steps {
		steps = append(steps, strings.TrimSpace(string(step.Action)+" "+step.Chart.Version+" "+step.Engine.String()))
	}
	return steps
}

func TestInstalledByTakesOnlyTheInstall(t *testing.T) {
	workspace(t, map[string]string{"a/Chart.yaml": "1.0.0"})
	c := prepared(t, Request{Charts: []string{"a"}, InstalledBy: "helm3"}, "flux")
	NewWithT(t).Expect(plannedSteps(c)).To(HaveExactElements("install 1.0.0 helm3", "upgrade 1.0.1", "redeploy 1.0.1", "uninstall 1.0.1"))
}

func TestAnInterruptIsAnUpgradeToRollBackFrom(t *testing.T) {
	workspace(t, map[string]string{"a/Chart.yaml": "1.0.0"})
	c := prepared(t, Request{Charts: []string{"a"}, Steps: []string{"interrupt", "rollback"}}, "helm4")
	NewWithT(t).Expect(plannedSteps(c)).To(HaveExactElements("install 1.0.0", "interrupt 1.0.1", "rollback 1.0.0"))
}

func TestAHandOverThatCannotBeMadeIsRefused(t *testing.T) {
	workspace(t, map[string]string{"a/Chart.yaml": "1.0.0"})
	for want, request := range map[string]Request{
		`--installed-by: unknown engine "helm5"`:                       {InstalledBy: "helm5"},
		"--installed-by needs a step after the install":                {InstalledBy: "helm3", Steps: []string{"install"}},
		"--installed-by: argocd cannot take a release over from helm3": {InstalledBy: "helm3", Steps: []string{"uninstall"}},
	} {
		request.Charts = []string{"a"}
		NewWithT(t).Expect(prepare(t, request, "helm4", "argocd")).Error().To(MatchError(ContainSubstring(want)))
	}
}

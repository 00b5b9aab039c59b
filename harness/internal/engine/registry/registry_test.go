package registry

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/engine/lifecycle"
)

func TestChooseFiltersAScenariosList(t *testing.T) {
	listed := []string{"helm3+nowait", "helm3", "flux", "flux+legacy"}
	for wanted, want := range map[string][]Choice{
		"":                  {{"helm3+nowait", engine.ParseID("helm3+nowait"), false}, {"helm3", engine.ParseID("helm3"), false}, {"flux", engine.ParseID("flux"), true}, {"flux+legacy", engine.ParseID("flux+legacy"), true}},
		"helm3":             {{"helm3+nowait", engine.ParseID("helm3+nowait"), false}, {"helm3", engine.ParseID("helm3"), false}},
		"helm3+nowait":      {{"helm3+nowait", engine.ParseID("helm3+nowait"), false}},
		"flux+legacy":       {{"flux+legacy", engine.ParseID("flux+legacy"), false}},
		"flux-model":        {{"flux", engine.ParseID("flux-model"), false}, {"flux+legacy", engine.ParseID("flux-model+legacy"), false}},
		"flux-model+legacy": {{"flux+legacy", engine.ParseID("flux-model+legacy"), false}},
		"argocd helm3+jobs": nil,
	} {
		NewWithT(t).Expect(Choose(listed, strings.Fields(wanted))).To(Equal(want), wanted)
	}
}

func TestChooseRunsAReleaseForItsEngine(t *testing.T) {
	listed := []string{"helm@3.18.5", "helm3", "helm4+legacy", "flux", "flux+legacy"}
	for wanted, want := range map[string][]string{
		"helm3":             {"helm@3.18.5 for helm@3.18.5", "helm3 for helm3"},
		"helm@3.18.5":       {"helm@3.18.5 for helm@3.18.5"},
		"helm@3.9.0":        {"helm@3.9.0 for helm3"},
		"helm@3.9.0 helm4":  {"helm@3.9.0 for helm3", "helm4+legacy for helm4+legacy"},
		"helm@4.2.0":        {"helm@4.2.0+legacy for helm4+legacy"},
		"flux@1.4.5":        {"flux@1.4.5 for flux"}, // it has no waitStrategy
		"flux@1.5.0+legacy": {"flux@1.5.0+legacy for flux+legacy"},
	} {
		var have []string
		for _, choice := range Choose(listed, strings.Fields(wanted)) {
			have = append(have, choice.ID.String()+" for "+choice.Listed)
		}
		NewWithT(t).Expect(have).To(Equal(want), wanted)
	}
}

func TestCheckAndPatternAcceptReleases(t *testing.T) {
	for _, name := range []string{"helm@3.12.3", "helm@v4.2.0+legacy+csa", "helm@4.0.0-rc.1", "flux@1.4.5+drift", "flux@2.7", "flux@2.8.1+legacy", "argocd@3.5", "kubectl+ssa"} {
		NewWithT(t).Expect(Check(name)).To(Succeed())
		NewWithT(t).Expect(name).To(MatchRegexp(Pattern()))
	}
}

func TestCheckSaysWhatIsWrongWithARelease(t *testing.T) {
	for name, problem := range map[string]string{
		"helm":                `a release such as "helm@3.19.0"`,
		"helm@3.19":           "all three numbers",
		"helm@2.17.0":         "only Helm 3 and Helm 4",
		"helm@3.19.0+legacy":  `option "legacy" needs Helm 4`,
		"helm3@3.19.0":        `did you mean "helm@3.19.0"`,
		"helm4+force+ssa":     "exclude each other",
		"helm3+atomic+nowait": "exclude each other",
		"kubectl@1.34.0":      "takes no version",
		"flux@1.3.0":          "the nearest are flux@1.4.5, flux@1.5.5",
		"flux@2.6.4":          "the nearest are flux@2.7.5",
		"flux@2.7+legacy":     "has no waitStrategy",
		"argocd@3.2.99":       "the nearest are argocd@3.2.12, argocd@3.3.",
		"argocd@latest":       "unknown release",
	} {
		NewWithT(t).Expect(Check(name)).To(MatchError(ContainSubstring(problem)), name)
	}
}

func TestSemanticsFollowTheRelease(t *testing.T) {
	g, of := NewWithT(t), func(name string) lifecycle.Semantics { return Semantics(engine.ParseID(name)) }
	for name, want := range map[string]bool{
		"helm@3.19.0": false, "helm@4.0.0": true, "flux@2.7": false, "flux@1.4.5": false, "flux@2.8.0": true, "flux": true,
		"argocd": true, "argocd@3.4": false, "argocd@3.5.0": true, "kubectl": false,
	} {
		g.Expect(of(name).Helm4).To(Equal(want), name)
	}
	g.Expect(of("flux@2.7")).To(And(HaveField("Wait", lifecycle.LegacyWait), HaveField("ServerSideApply", false), HaveField("Kustomizes", false)))
	g.Expect(of("flux+legacy")).To(And(HaveField("Wait", lifecycle.LegacyWait), HaveField("ServerSideApply", true)))
	g.Expect(of("argocd@3.2.11").Order.SkipsPreDelete).To(BeTrue())
	g.Expect(of("argocd@3.3").Order.SkipsPreDelete).To(BeFalse())
}

package hooks_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/analysis/analysistest"
	"github.com/seatrial/seatrial/harness/internal/engine/lifecycle"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func TestNeverRendered(t *testing.T) {
	const id, preUpgrade = "never-rendered", "helm.sh/hook: pre-upgrade"
	step := func(unrendered ...string) *analysistest.Builder {
		b := analysistest.Step(t, result.Upgrade, chart(object("Secret/db", "", ""), database(""))).UnderArgoCD().Deployed()
		b.Unrendered = analysistest.Step(t, result.Upgrade, chart(unrendered...)).Manifest
		return b.Claims(result.Succeeded, "")
	}
	hook := withPods("Job/migrate", preUpgrade, works)
	expect(t, step(object("ServiceAccount/a", preUpgrade, ""), hook).Findings(id)).To(ConsistOf(And(
		HaveField("Objects", []timeline.Ref{"Job/migrate", "ServiceAccount/a"}), HaveField("Severity", result.Warning),
		HaveField("Template", "templates/all.yaml"), HaveField("Fix", HavePrefix("remove the condition")),
	)))
	expect(t, step(withPods("Job/migrate", preUpgrade, readsSecret)).Findings(id)).To(reports("a pre-upgrade hook", "before Secret/db exists"))
	expect(t, step(withPods("Job/migrate", preUpgrade, "containers: [{args: ['db:5432']}]")).Findings(id)).To(reports("Job/migrate", "before Service/db exists"))
	expect(t, step(withPods("Job/migrate", "", works)).Findings(id)).To(reports("Job/migrate", "depend on a value"))

	expect(t, step(withPods("Job/back", "helm.sh/hook: pre-rollback", works)).Findings(id)).To(BeEmpty())
	underHelm := step(hook)
	underHelm.Order = lifecycle.HelmOrder()
	expect(t, underHelm.Findings(id)).To(BeEmpty())
}

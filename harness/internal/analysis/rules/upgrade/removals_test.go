package upgrade_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/analysis/analysistest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func TestARunNamesWhatAnUpgradeRemovesAsGravelyAsItWasPredicted(t *testing.T) {
	gone := []timeline.Ref{"Service/web", "Namespace/jobs", crd, "ConfigMap/old", "Job/migrate-1"}
	var objects []string
	for _, ref := range gone {
		objects = append(objects, object(ref, "", ""))
	}
	g, stays := NewWithT(t), object("ConfigMap/stays", "", "")
	b := upgrade(t, chart(append(objects, stays)...), stays).Claims(result.Succeeded, "")
	ids := []string{"entry-point-removed", "namespace-deleted", "crd-deleted", "object-removed"}
	g.Expect(b.Findings(ids...)).To(BeEmpty(), "the engine has not pruned")
	for _, ref := range gone {
		b.Deleted(ref)
	}
	warnings := []any{
		finding(result.Warning, "deletes Service/web", gone[0]), finding(result.Warning, "all that is in it", gone[1]),
		finding(result.Warning, "all its resources", crd),
	}
	g.Expect(b.Findings(ids...)).To(ConsistOf(append(warnings, finding(result.Info, "no longer renders", "ConfigMap/old"))...))
	planned := analysistest.Plan(t, "helm4", result.Upgrade, stays).After(chart(append(objects, stays)...))
	g.Expect(planned.Predictions(ids...)).To(ConsistOf(append(warnings, finding(result.Info, "no longer renders", "ConfigMap/old"))...))
}

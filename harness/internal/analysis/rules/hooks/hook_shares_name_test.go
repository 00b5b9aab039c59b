package hooks_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/analysis/analysistest"
	"github.com/seatrial/seatrial/harness/result"
)

func TestHookSharesName(t *testing.T) {
	const (
		id        = "hook-shares-name"
		expiring  = ", helm.sh/hook-delete-policy: hook-succeeded"
		duplicate = "may not add resource with an already registered id: Secret.v1.[noGrp]/db.[noNs]"
	)
	step := func(hook, other string, others ...string) *analysistest.Builder {
		return analysistest.Step(t, result.Install, chart(append(others, object("Secret/db", other, ""), object("Secret/db", hook, ""))...))
	}
	expect(t, step(preInstall, "", withPods("Job/migrate", preInstall, readsSecret)).Claims(result.Failed, duplicate).Findings()).
		To(reports("refuses a duplicate", "use that name in Job/migrate"))
	expect(t, step(preInstall, postInstall).Claims(result.Failed, duplicate).Findings()).To(reports("and as a pre-install hook", "another name"))
	expect(t, step(preInstall, "").Created("Secret/db").Claims(result.Failed, `secrets "db" already exists`).Findings(id, "unexplained")).
		To(reports("in the place of the other", "another name"))
	expect(t, step(preInstall+expiring, "").UnderArgoCD().Created("Secret/db").Deleted("Secret/db").Claims(result.Succeeded, "").Findings(id, "unexplained")).
		To(reports("Argo CD keeps only the hook", ""))
	expect(t, step(postInstall+expiring, "").Created("Secret/db").Deleted("Secret/db").Claims(result.Succeeded, "").Findings(id)).
		To(reports("delete policy removes it", ""))
	expect(t, step(preInstall, "").Created("Secret/db").Claims(result.Succeeded, "").Findings()).To(ConsistOf(And(HaveField("ID", id), HaveField("Severity", result.Warning))))

	expect(t, step(preInstall, postInstall).Created("Secret/db").Claims(result.Succeeded, "").Findings(id)).To(BeEmpty())
	expect(t, step(preInstall, "").Claims(result.Failed, `configmaps "db" already exists`).Findings(id)).To(BeEmpty())
	otherKind := analysistest.Step(t, result.Install, chart(object("Secret/db", preInstall, ""), object("ConfigMap/db", "", "")))
	expect(t, otherKind.Deployed().Claims(result.Succeeded, "").Findings(id)).To(BeEmpty())
}

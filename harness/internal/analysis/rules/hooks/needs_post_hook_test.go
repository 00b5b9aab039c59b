package hooks_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/analysis/analysistest"
	"github.com/seatrial/seatrial/harness/result"
)

func TestNeedsPostHook(t *testing.T) {
	step := func(objects ...string) *analysistest.Builder {
		return lacking(analysistest.Step(t, result.Install, chart(append(objects, withPods("Deployment/app", "", readsSecret))...)), "Deployment/app", "Secret/db")
	}
	expect(t, stuck(step(object("Secret/db", postInstall, ""))).Findings()).To(reports("only after Deployment/app is ready", "make Secret/db an ordinary resource"))
	expect(t, stuck(step(object("Secret/db", "", ""))).Findings("needs-post-hook")).To(BeEmpty())

	writer := chart(withPods("Job/issue", postInstall, "containers: [{name: main, args: [--secret=db]}]"), defaultMayEdit())
	expect(t, stuck(step(writer)).Findings()).To(reports("Job/issue is given that name", "make Job/issue a plain Job"))
	expect(t, stuck(step(writer).Created("Job/issue")).Findings("needs-post-hook")).To(BeEmpty())
}

package run_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/engine/enginetest"
	"github.com/seatrial/seatrial/harness/result"
)

func TestARaceThatAnEngineLostIsAnErrorAndNoClaim(t *testing.T) {
	for message, status := range map[string]result.Status{
		`Operation cannot be fulfilled on deployments.apps "a": the object has been modified; please apply your changes to the latest version and try again`: result.Errored,
		`services "a" is forbidden: status unknown for quota: budget, resources: services`:                                                                   result.Errored,
		`resource mapping not found for name: "a": no matches for kind "Widget" in version "example.com/v1"`:                                                 result.Judged,
		`admission webhook "a.example.com" denied the request: status unknown for quota`:                                                                     result.Judged,
	} {
		given(t, "steps: [{install: {}}]", func(f *fixture) {
			f.engine.Scripts[result.Install] = enginetest.Answer(engine.Outcome{Claim: result.Failed, Message: message}, nil)
			steps, _ := f.try()
			f.Expect(steps).To(HaveExactElements(haveStatus(status)), message)
		})
	}
}

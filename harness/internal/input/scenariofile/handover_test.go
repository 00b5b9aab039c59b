package scenariofile

import (
	"testing"

	. "github.com/onsi/gomega"
)

func TestAHandOverThatCannotBeMadeIsToldAtItsLine(t *testing.T) {
	const head = "apiVersion: seatrial/v1\nname: a\nchart: app\nengines: [helm4, flux]\nsteps:\n  - {install: {}, engine: helm3}\n  - "
	for step, want := range map[string]string{
		`{upgrade: {}, engine: helm5}`:       `unknown engine "helm5"`,
		`{upgrade: {}, engine: flux+nowiat}`: `did you mean "nowait"?`,
		`{hold: {for: 1s}, engine: helm3}`:   "engine is for a step of an engine, and hold is none",
		`uninstall:`:                         "flux cannot take a release over from helm3 in the step uninstall",
		`interrupt:`:                         "flux cannot take a release over from helm3 in the step interrupt",
		`interrupt: {chart: absent}`:         "absent",
	} {
		NewWithT(t).Expect(parse(head+step)).Error().To(MatchError(And(HavePrefix("s.yaml:7: "), ContainSubstring(want))), step)
	}
	for _, steps := range []string{"redeploy:\n  - interrupt:\n  - rollback:", "{uninstall: {}, engine: helm4}\n  - interrupt:"} {
		NewWithT(t).Expect(parse(head+steps)).To(HaveLen(1), steps)
	}
}

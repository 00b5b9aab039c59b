package run_test

import (
	"context"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/engine/enginetest"
	"github.com/seatrial/seatrial/harness/result"
)

const brokenUpgrade = "{upgrade: {values: {" + lacksSecret + "}}}"

func recovering(how types.GomegaMatcher) types.GomegaMatcher {
	return And(HaveField("Action", result.Rollback), HaveField("Recovers", true), how)
}

func TestAFailedUpgradeIsRolledBack(t *testing.T) {
	skipped, stuck := haveStatus(result.Skipped), HaveField("Claim", result.Stuck)
	undone := func(ctx context.Context, release *enginetest.Release, request engine.Request) (engine.Outcome, error) {
		outcome, err := release.Deploy(ctx, request)
		outcome.Undone = true
		return outcome, err
	}
	for name, c := range map[string]struct {
		steps   string
		arrange func(*fixture)
		want    []types.GomegaMatcher
	}{
		"at the end": {"{install: {}}, " + brokenUpgrade + ", {uninstall: {}}", nil, []types.GomegaMatcher{goWell(), stuck, skipped, recovering(goWell())}},
		"in the place of the script's own rollback": {
			"{install: {}}, " + brokenUpgrade + ", {redeploy: {}}, {rollback: {}}, {uninstall: {}}", nil,
			[]types.GomegaMatcher{goWell(), stuck, skipped, recovering(goWell()), skipped},
		},
		"once, though that fails too": {
			"{install: {}}, " + brokenUpgrade, func(f *fixture) { f.engine.Scripts[result.Rollback] = fails },
			[]types.GomegaMatcher{goWell(), stuck, recovering(HaveField("Claim", result.Failed))},
		},
		"not if Helm stored no revision for it": {
			"{install: {}}, {upgrade: {}}", func(f *fixture) {
				f.engine.Scripts[result.Upgrade] = fails
				f.putAfter(time.Second, `{apiVersion: v1, kind: Secret, metadata: {name: v1, labels: {owner: helm, name: app, version: "1", status: deployed}}}`)
			},
			[]types.GomegaMatcher{goWell(), HaveField("Claim", result.Failed)},
		},
		"not if the engine has done so": {
			"{install: {}}, " + brokenUpgrade, func(f *fixture) { f.engine.Scripts[result.Upgrade] = undone },
			[]types.GomegaMatcher{goWell(), stuck, And(HaveField("Name", "rolled back"), HaveField("Action", result.Hold), haveStatus(result.Judged))},
		},
		"not to a release that never worked": {
			"{install: {values: {" + lacksSecret + "}}}, {upgrade: {values: {web: {secret: other}}}}",
			func(f *fixture) { f.run.Script.Steps[0].Earlier = true }, []types.GomegaMatcher{stuck, stuck},
		},
		"not on an engine that is still waiting": {
			"{install: {}}, " + brokenUpgrade, func(f *fixture) { f.engine.WaitsOut = true },
			[]types.GomegaMatcher{goWell(), stuck, And(skipped, HaveField("Message", ContainSubstring("--patient")))},
		},
	} {
		t.Run(name, func(t *testing.T) {
			given(t, "patience: 2s, steps: ["+c.steps+"]", func(f *fixture) {
				if f.run.Script.Halts = true; c.arrange != nil {
					c.arrange(f)
				}
				f.Expect(f.steps()).To(HaveExactElements(c.want))
			})
		})
	}
}

func TestDataIsVerifiedAfterTheWayBackUnlessItWasNeverThere(t *testing.T) {
	const verify = "{name: verify, hold: {for: 1s}}"
	given(t, "patience: 2s, steps: [{install: {}}, "+brokenUpgrade+", "+verify+"]", func(f *fixture) {
		f.run.Script.Halts, f.run.Script.Steps[2].Verifies = true, true
		f.Expect(f.steps()[2:]).To(HaveExactElements(haveStatus(result.Skipped), recovering(goWell()), And(HaveField("Name", "verify"), haveStatus(result.Judged))))
	})
	given(t, "steps: [{install: {}}, {exec: {object: Deployment/absent, command: [seed]}}, {upgrade: {}}, "+verify+"]", func(f *fixture) {
		f.run.Script.Halts, f.run.Script.Steps[1].Seeds, f.run.Script.Steps[3].Verifies = true, true, true
		f.Expect(f.steps()[1:]).To(HaveExactElements(HaveField("Misses", HaveLen(1)), goWell(), haveStatus(result.Skipped)))
	})
}

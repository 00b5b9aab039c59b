package analysis

import (
	"slices"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/engine/lifecycle"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

var falseFailure = rules.Rule{
	ID: "false-failure", Severity: result.Warning,
	Cause:   "The engine failed or is still waiting, though the new release is in place and healthy.",
	Engines: "Any engine that waits for more than pods, such as an address or a custom resource's condition.",
	Fix:     "see the other findings, which say what the engine waits for.",
	Find: func(e facts.Step) []rules.Finding {
		if !e.Deploys() || !e.Refused() || !inPlace(e) || Reality(e) != result.Healthy || inconclusive(e) {
			return nil
		}
		var awaited []timeline.Ref
		for _, cause := range causes(e) {
			if cause.Blocks {
				awaited = append(awaited, cause.Objects[0])
			}
		}
		f := rules.About(awaited...).Quoting(e.Message)
		return []rules.Finding{f.Say("The engine's claim is %s, but the release is in place and its pods are healthy.", e.Claim)}
	},
}

// inPlace holds if the engine has done all that this step asks. Health alone may be the previous release's.
func inPlace(e facts.Step) bool {
	behind := func(o manifest.Object) bool {
		if e.Order.IsHook(o) {
			return e.Order.Phase(o, e.Action) != lifecycle.Never && !e.Events.Has(o.Ref, timeline.Created)
		}
		live, _ := e.Live.Find(o.Ref)
		unmet := e.Drifted[o.Ref]
		isStale := !o.FromCRDs && len(facts.Common(unmet, o.Random)) < len(unmet)
		return isStale || live.Workload != nil && live.Workload.Outdated > 0
	}
	return !e.Undone && !e.TurnedAway() && !slices.ContainsFunc(e.Manifest, behind)
}

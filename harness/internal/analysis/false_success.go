package analysis

import (
	"github.com/seatrial/seatrial/harness/internal/analysis/evidence"
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func falseSuccess() rules.Rule {
	return rules.Rule{
		ID: "false-success", Severity: result.Error,
		Cause:   "The engine reported success, and the release is not healthy.",
		Engines: "Any engine told not to wait. Helm 3 and flux+legacy when maxUnavailable covers every replica; Helm without --wait-for-jobs when a plain Job fails.",
		Fix:     "fix the cause that the other findings name. Then deploy with an engine or an option that waits for it.",
		Find: func(e evidence.Evidence) []rules.Finding {
			if e.Claim != result.Succeeded || Reality(e) != result.Unhealthy || inconclusive(e) {
				return nil
			}
			problems := e.HealthProblems()
			if len(problems) == 0 {
				return []rules.Finding{aboutRestless(e).Say("The engine reported success, but the release's pods never stayed healthy for %d s.", evidence.Settle)}
			}
			var f rules.Finding
			for _, unhealthy := range problems {
				f.Objects = append(f.Objects, unhealthy.Object)
				f = f.Say("The engine reported success, but %s %s.", e.At(unhealthy.Object), unhealthy.Problem)
				if object, _ := e.Manifest.Find(unhealthy.Object); object.MayAllBeUnavailable && !unhealthy.Final && e.WatchedFrom == 0 {
					f = f.Say("Its maxUnavailable covers every replica, so the wait of Helm 3, and of Flux up to 2.7, asks for no ready pod.").
						WithFix("set maxUnavailable: 0, so that every engine waits for a ready pod; then fix the cause that the other findings name.")
				}
			}
			return []rules.Finding{f.Citing(evidence.Having(e.Events.About(f.Objects...), timeline.Failed, timeline.Restarted, timeline.Waiting, timeline.Warned))}
		},
	}
}

// aboutRestless starts a finding about the workload that was last seen to stumble.
func aboutRestless(e evidence.Evidence) rules.Finding {
	stumbles := evidence.Having(e.Events, timeline.Restarted, timeline.Unready, timeline.Waiting)
	if len(stumbles) == 0 {
		return rules.About()
	}
	return rules.About(stumbles[len(stumbles)-1].Subject()).Citing(stumbles)
}

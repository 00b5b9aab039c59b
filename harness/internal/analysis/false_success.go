package analysis

import (
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func falseSuccess() Rule {
	return Rule{
		ID: "false-success", Severity: result.Error,
		Cause:   "The engine reported success, and the release is not healthy.",
		Engines: "Any engine told not to wait. Helm 3 and flux+legacy when maxUnavailable covers every replica; Helm without --wait-for-jobs when a plain Job fails.",
		Fix:     "mend the cause that the other findings name, and deploy with an engine or a flag that waits for it.",
		find: func(e Evidence) []finding {
			if e.Claim != result.Succeeded || Reality(e) != result.Unhealthy || e.inconclusive() {
				return nil
			}
			ailments := e.ailments()
			if len(ailments) == 0 {
				return []finding{e.aboutRestless().say("The engine reported success, but the release's pods never stayed well for %d s.", Settle)}
			}
			var f finding
			for _, ailing := range ailments {
				f.Objects = append(f.Objects, ailing.object)
				f = f.say("The engine reported success, but %s %s.", e.at(ailing.object), ailing.problem)
				if object, _ := e.Manifest.Find(ailing.object); object.MayAllBeUnavailable && !ailing.final {
					f = f.say("Its maxUnavailable covers every replica, so the wait of Helm 3, and of Flux up to 2.7, asks for no ready pod.").
						fix("set maxUnavailable: 0, so that every engine waits for a ready pod; then mend the cause that the other findings name.")
				}
			}
			return []finding{f.citing(having(e.Events.About(f.Objects...), timeline.Failed, timeline.Restarted, timeline.Waiting, timeline.Warned))}
		},
	}
}

// aboutRestless starts a finding about the workload that was last seen to stumble.
func (e Evidence) aboutRestless() finding {
	stumbles := having(e.Events, timeline.Restarted, timeline.Unready, timeline.Waiting)
	if len(stumbles) == 0 {
		return about()
	}
	return about(stumbles[len(stumbles)-1].Subject()).citing(stumbles)
}

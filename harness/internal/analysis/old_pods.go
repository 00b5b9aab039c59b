package analysis

import (
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func oldPods() Rule {
	return Rule{
		ID: "old-pods", Severity: result.Warning, Varies: "info where the chart chose OnDelete",
		Cause:   "The engine reported success while pods of an earlier template still run.",
		Engines: "All for the strategy OnDelete. Any engine told not to wait, when the new pods never become ready.",
		Fix:     "mend what keeps the new pods from becoming ready, and deploy with an engine that waits.",
		find: func(e Evidence) []finding {
			if !e.redeploys() || e.Claim != result.Succeeded {
				return nil
			}
			var found []finding
			for _, object := range e.ordinary() {
				live, _ := e.Live.Find(object.Ref)
				if live.Workload == nil || live.Workload.Outdated == 0 {
					continue
				}
				f := about(object.Ref).citing(e.eventsOf(object.Ref, timeline.Changed)).
					say("%s still runs %d of its pods on an earlier template.", at(object), live.Workload.Outdated)
				if live.Workload.OnDelete {
					f = f.as(result.Info).say("Its strategy is OnDelete, so no engine replaces them.").fix("delete each pod when it suits, or use RollingUpdate.")
				}
				found = append(found, f)
			}
			return found
		},
	}
}

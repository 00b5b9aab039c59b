package upgrade

import (
	"github.com/seatrial/seatrial/harness/internal/analysis/evidence"
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func oldPods() rules.Rule {
	return rules.Rule{
		ID: "old-pods", Severity: result.Warning, Varies: "info where the chart chose OnDelete",
		Cause:   "The engine reported success while pods of an earlier template still run.",
		Engines: "All for the strategy OnDelete. Any engine told not to wait, when the new pods never become ready.",
		Fix:     "mend what keeps the new pods from becoming ready, and deploy with an engine that waits.",
		Find: func(e evidence.Evidence) []rules.Finding {
			if !e.Redeploys() || e.Claim != result.Succeeded {
				return nil
			}
			var found []rules.Finding
			for _, object := range e.Ordinary() {
				live, _ := e.Live.Find(object.Ref)
				if live.Workload == nil || live.Workload.Outdated == 0 {
					continue
				}
				f := rules.About(object.Ref).Citing(e.EventsOf(object.Ref, timeline.Changed)).
					Say("%s still runs %d of its pods on an earlier template.", evidence.At(object), live.Workload.Outdated)
				if live.Workload.OnDelete {
					f = f.As(result.Info).Say("Its strategy is OnDelete, so no engine replaces them.").WithFix("delete each pod when it suits, or use RollingUpdate.")
				}
				found = append(found, f)
			}
			return found
		},
	}
}

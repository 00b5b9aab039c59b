package hooks

import (
	"github.com/seatrial/seatrial/harness/internal/analysis/evidence"
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func jobNotRerun() rules.Rule {
	return rules.Rule{
		ID: "job-not-rerun", Severity: result.Error,
		Cause:   "A plain Job is named after .Release.Revision so that each upgrade runs a new one, but this upgrade did not run it.",
		Engines: "Argo CD, which renders every sync as revision 1.",
		Fix:     rules.NameByHash,
		Find: func(e evidence.Evidence) []rules.Finding {
			if e.Action != result.Upgrade || e.Claim != result.Succeeded {
				return nil
			}
			var found []rules.Finding
			for _, job := range e.Ordinary() {
				ranBefore := e.Earlier.Has(job.Ref, timeline.Created)
				if job.Ref.Kind() == "Job" && job.NamedByRevision && ranBefore && !e.Events.Has(job.Ref, timeline.Created) {
					found = append(found, rules.About(job.Ref).
						Citing(e.Earlier.Where(func(event timeline.Event) bool { return event.Object == job.Ref })).
						Say("%s is named after .Release.Revision, but this upgrade did not run it.", evidence.At(job)).
						Say("The revision did not change, so the engine took the finished Job to be up to date. Under Argo CD the revision is always 1."))
				}
			}
			return found
		},
	}
}

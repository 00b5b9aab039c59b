package analysis

import (
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

const nameByHash = "name the Job after a hash of its inputs, such as {{ toJson .Values | sha256sum | trunc 8 }}, and not after .Release.Revision."

func jobNotRerun() Rule {
	return Rule{
		ID: "job-not-rerun", Severity: result.Error,
		Cause:   "A plain Job is named after .Release.Revision so that each upgrade runs a new one, and this upgrade ran none.",
		Engines: "Argo CD, which renders every sync as revision 1.",
		Fix:     nameByHash,
		find: func(e Evidence) []finding {
			if e.Action != result.Upgrade || e.Claim != result.Succeeded {
				return nil
			}
			var found []finding
			for _, job := range e.ordinary() {
				ranBefore := e.Earlier.Has(job.Ref, timeline.Created)
				if job.Ref.Kind() == "Job" && job.NamedByRevision && ranBefore && !e.Events.Has(job.Ref, timeline.Created) {
					found = append(found, about(job.Ref).
						citing(e.Earlier.Where(func(event timeline.Event) bool { return event.Object == job.Ref })).
						say("%s is named after .Release.Revision, and this upgrade did not run it.", at(job)).
						say("The revision did not change, so the finished Job was taken as up to date. Under Argo CD it is always 1."))
				}
			}
			return found
		},
	}
}

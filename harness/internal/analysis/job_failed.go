package analysis

import (
	"github.com/seatrial/seatrial/harness/internal/chart/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func jobFailed() Rule {
	return Rule{
		ID: "job-failed", Severity: result.Error,
		Cause:   "A Job, or a Pod that is a hook or a test, ended in failure.",
		Engines: "All fail on a hook. For a plain Job, Helm notices only with --wait-for-jobs; Flux and Argo CD always do.",
		Fix:     "mend what its log shows. If the release must not go on without it, make it a hook or deploy with --wait-for-jobs.",
		find: func(e Evidence) []finding {
			var found []finding
			for _, event := range having(e.Events, timeline.Failed) {
				if event.Owner != "" || event.Container != "" || !manifest.RunsToEnd(event.Object) {
					continue
				}
				ofContainers := e.Events.About(event.Object).Where(func(event timeline.Event) bool { return event.Container != "" })
				f := about(event.Object).citing(having(ofContainers, timeline.Logged, timeline.Failed)).quoting(event.String())
				if event.Reason == "" {
					found = append(found, f.say("%s failed.", e.at(event.Object)))
				} else {
					found = append(found, f.say("%s failed: %s.", e.at(event.Object), event.Reason))
				}
			}
			return found
		},
	}
}

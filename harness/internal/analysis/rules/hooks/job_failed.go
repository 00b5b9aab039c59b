package hooks

import (
	"github.com/seatrial/seatrial/harness/internal/analysis/evidence"
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/chart/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func jobFailed() rules.Rule {
	return rules.Rule{
		ID: "job-failed", Severity: result.Error,
		Cause:   "A Job, or a Pod that is a hook or a test, ended in failure.",
		Engines: "All fail on a hook. For a plain Job, Helm notices only with --wait-for-jobs; Flux and Argo CD always do.",
		Fix:     "mend what its log shows. If the release must not go on without it, make it a hook or deploy with --wait-for-jobs.",
		Find: func(e evidence.Evidence) []rules.Finding {
			var found []rules.Finding
			for _, event := range evidence.Having(e.Events, timeline.Failed) {
				if event.Owner != "" || event.Container != "" || !manifest.RunsToEnd(event.Object) {
					continue
				}
				ofContainers := e.Events.About(event.Object).Where(func(event timeline.Event) bool { return event.Container != "" })
				f := rules.About(event.Object).Citing(evidence.Having(ofContainers, timeline.Logged, timeline.Failed)).Quoting(event.String())
				if event.Reason == "" {
					found = append(found, f.Say("%s failed.", e.At(event.Object)))
				} else {
					found = append(found, f.Say("%s failed: %s.", e.At(event.Object), event.Reason))
				}
			}
			return found
		},
	}
}

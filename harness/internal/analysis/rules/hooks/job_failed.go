package hooks

import (
	"strings"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

var jobFailed = rules.Rule{
	ID: "job-failed", Severity: result.Error,
	Cause:   "A Job, or a Pod that is a hook or a test, ended in failure.",
	Engines: "All fail when a hook fails. Flux and Argo CD also notice a plain Job that fails. Helm is sure to notice only with --wait-for-jobs.",
	Fix:     "fix the error in its log.",
	Find: func(e facts.Step) (found []rules.Finding) {
		for _, event := range facts.Having(e.Events, timeline.Failed) {
			if event.Owner != "" || event.Container != "" || !manifest.RunsToEnd(event.Object) {
				continue
			}
			ofContainers := e.Events.About(event.Object).Where(func(event timeline.Event) bool { return event.Container != "" })
			f := rules.About(event.Object).Citing(facts.Having(ofContainers, timeline.Logged, timeline.Failed)).Quoting(event.String())
			job, _ := e.Rendered(event.Object)
			if e.Claim == result.Succeeded && event.Object.Kind() == "Job" && e.Order.IsOrdinary(job) {
				f = f.WithFix("fix the error in its log. To make Helm notice such a failure, deploy with --wait --wait-for-jobs.")
			}
			failed := strings.TrimSuffix("failed: "+event.Reason, ": ")
			found = append(found, f.Say("%s %s.", e.At(event.Object), failed))
		}
		return found
	},
}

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
	Find: func(e facts.Step, report rules.Report) {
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
			report(f.Say("%s %s.", e.At(event.Object), failed))
		}
	},
}

var jobNotRerun = rules.Rule{
	ID: "job-not-rerun", Severity: result.Error,
	Varies:  "a predicted warning if a TTL may have deleted the Job by then",
	Cause:   "A plain Job is named after .Release.Revision so that each upgrade runs a new one, but this upgrade did not run it.",
	Engines: "Argo CD, which renders every sync as revision 1.",
	Fix:     rules.NameByHash,
	Find: func(e facts.Step, report rules.Report) {
		if e.Action != result.Upgrade || e.Claim != result.Succeeded {
			return
		}
		for _, job := range e.Ordinary() {
			ranBefore := e.Earlier.Has(job.Ref, timeline.Created)
			if job.Ref.Kind() == "Job" && job.NamedByRevision && ranBefore && !e.Events.Has(job.Ref, timeline.Created) {
				cited := e.Earlier.Where(func(event timeline.Event) bool { return event.Object == job.Ref })
				report(explainNotRerun(job, "did").Citing(cited))
			}
		}
	},
	Predict: func(p facts.Prediction, report rules.Report) {
		if p.Action != result.Upgrade {
			return
		}
		s := p.Schedule()
		for _, job := range p.Manifest {
			if job.Ref.Kind() != "Job" || !job.NamedByRevision || !p.Order.IsOrdinary(job) {
				continue
			}
			// A Job whose pod changes is refused, which immutable-field tells.
			old, ran := s.Before(job)
			recreated := p.Order.ReadsSyncOptions && job.HasSyncOption("Force=true")
			if !ran || recreated || !job.HasPodsOf(old) {
				continue
			}
			f := explainNotRerun(job, "does")
			if ttl, expires := ttlOf(job); expires {
				f = f.As(result.Warning).Say("It runs again only if its TTL of %d s has passed since the last run.", ttl)
			}
			report(f)
		}
	},
}

func explainNotRerun(job manifest.Object, does string) rules.Finding {
	return rules.About(job.Ref).At(job.Ref, "metadata.name").
		Say("%s is named after .Release.Revision, but this upgrade %s not run it.", facts.At(job), does).
		Say("The revision stays the same, so the engine takes the finished Job to be up to date. Under Argo CD the revision is always 1.")
}

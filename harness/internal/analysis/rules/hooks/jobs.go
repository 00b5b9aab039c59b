package hooks

import (
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

var jobNotRerun = rules.Rule{
	ID: "job-not-rerun", Severity: result.Error,
	Varies:  "a predicted warning if a TTL may have deleted the Job by then",
	Cause:   "A plain Job is named after .Release.Revision so that each upgrade runs a new one, but this upgrade did not run it.",
	Engines: "Argo CD, which renders every sync as revision 1.",
	Fix:     rules.NameByHash + " To run it for each version of the chart, put .Chart.Version in an annotation of its pod.",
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

package analysis

import (
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/engine/lifecycle"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/result"
)

var waitsForSuspended = rules.Rule{
	ID: "waits-for-suspended", Severity: result.Warning, Varies: "an error for a hook",
	Cause:   "The chart suspends a Job or a CronJob, pauses a Deployment, or scales a workload to zero, and the engine waits for it all the same.",
	Engines: "Argo CD never calls a suspended object healthy. Helm 4, and Helm 3 with --wait-for-jobs, wait for a suspended Job. Every engine waits for a volume claim that only a workload of zero replicas uses.",
	Fix:     "the chart is sound. Let a value leave the object out, or deploy without waiting.",
	Find: func(e facts.Step, report rules.Report) {
		if !e.Action.ByEngine() || e.Claim == result.Succeeded || e.Claim == result.Failed {
			return
		}
		for _, hook := range e.PendingHooks() {
			if live, _ := e.Live.Find(hook.Ref); live.Job != nil && live.Job.Suspended {
				report(explainSuspendedHook(hook).As(result.Error).Blocking().Quoting(e.Message))
			}
		}
		if !e.Deploys() || len(e.HealthProblems()) > 0 {
			return
		}
		f := rules.About().Blocking().Quoting(e.Message)
		for _, object := range e.Ordinary() {
			findIdle(e, f.And(object.Ref), object, report)
		}
	},
	Predict: func(p facts.Prediction, report rules.Report) {
		s := p.Semantics
		for _, hook := range p.Where(p.IsHookJob) {
			if facts.IsSuspended(hook) && !s.PollsStatus && p.Order.Phase(hook, p.Action) != lifecycle.Never {
				report(explainSuspendedHook(hook).Unsettled())
			}
		}
		if !p.Deploys() || s.Wait == lifecycle.NoWait {
			return
		}
		awaitsJobs := !s.PollsStatus && (s.WaitsForJobs || s.Wait == lifecycle.StatusWait)
		for _, object := range p.Ordinary() {
			if facts.IsSuspended(object) && (p.Order.JudgesHealth || awaitsJobs && object.Ref.Kind() == "Job") {
				report(rules.About(object.Ref).Say("%s is suspended, as the chart asks, and this engine waits for it all the same.", facts.At(object)))
			}
		}
	},
}

func explainSuspendedHook(hook manifest.Object) rules.Finding {
	return rules.About(hook.Ref).Say("%s is a hook with suspend: true. It never starts, and the engine waits for it to end.", facts.At(hook)).
		WithFix("remove suspend: true, or make the Job an ordinary resource.")
}

func findIdle(e facts.Step, f rules.Finding, object manifest.Object, report rules.Report) {
	live, exists := e.Live.Find(object.Ref)
	switch {
	case !exists:
	case live.Job != nil && live.Job.Suspended && live.Job.Ending == "":
		report(f.Say("%s is suspended, as the chart asks, and the engine waits for it to run.", facts.At(object)))
	case e.Order.JudgesHealth && live.Job == nil && facts.IsSuspended(object):
		report(f.Say("%s is suspended, as the chart asks, and this engine does not count that as healthy.", facts.At(object)))
	case live.Workload != nil && live.Workload.Desired == 0:
		for _, needed := range object.Needs {
			if claim, _ := e.Live.Find(needed); claim.Awaits == state.Volume {
				report(f.And(needed).Say("%s has zero replicas, as the chart asks. "+
					"No pod uses %s, so it is not bound, and the engine waits for it.", facts.At(object), e.At(needed)))
				return
			}
		}
	}
}

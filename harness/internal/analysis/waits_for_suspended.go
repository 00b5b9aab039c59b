package analysis

import (
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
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
	Find: func(e facts.Step) []rules.Finding {
		if !e.Action.ByEngine() || e.Claim == result.Succeeded || e.Claim == result.Failed {
			return nil
		}
		var found []rules.Finding
		for _, hook := range e.PendingHooks() {
			if live, _ := e.Live.Find(hook.Ref); live.Job != nil && live.Job.Suspended {
				found = append(found, rules.About(hook.Ref).As(result.Error).Blocking().Quoting(e.Message).
					Say("%s is a hook with suspend: true. It never starts, and the engine waits for it to end.", facts.At(hook)).
					WithFix("remove suspend: true, or make the Job an ordinary resource."))
			}
		}
		if !e.Deploys() || len(e.HealthProblems()) > 0 {
			return found
		}
		for _, object := range e.Ordinary() {
			if f, idle := explainIdle(e, object); idle {
				found = append(found, f.Blocking().Quoting(e.Message))
			}
		}
		return found
	},
}

func explainIdle(e facts.Step, object manifest.Object) (rules.Finding, bool) {
	live, exists := e.Live.Find(object.Ref)
	f := rules.About(object.Ref)
	switch {
	case !exists:
	case live.Job != nil && live.Job.Suspended && live.Job.Ending == "":
		return f.Say("%s is suspended, as the chart asks, and the engine waits for it to run.", facts.At(object)), true
	case e.Order.JudgesHealth && live.Job == nil && facts.IsSuspended(object):
		return f.Say("%s is suspended, as the chart asks, and this engine does not count that as healthy.", facts.At(object)), true
	case live.Workload != nil && live.Workload.Desired == 0:
		for _, needed := range object.Needs {
			if claim, _ := e.Live.Find(needed); claim.Awaits == state.Volume {
				return rules.About(object.Ref, needed).
					Say("%s has zero replicas, as the chart asks. No pod uses %s, so it is not bound, and the engine waits for it.", facts.At(object), e.At(needed)), true
			}
		}
	}
	return f, false
}

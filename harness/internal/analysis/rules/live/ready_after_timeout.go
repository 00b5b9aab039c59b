package live

import (
	"slices"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func readyAfterTimeout() rules.Rule {
	return rules.Rule{
		ID: "ready-after-timeout", Severity: result.Error,
		Cause:   "A workload became ready, or a Job completed, only after the engine's time-out, so the release is recorded as failed.",
		Engines: "Helm and Flux. Neither looks again once its wait has ended, and the hooks that were still to come never run.",
		Fix:     "deploy again. If it always takes that long, raise the time-out: --timeout for Helm, spec.timeout for Flux.",
		Find: func(e facts.Step) []rules.Finding {
			if e.Record == nil || e.Record.Status != "failed" || e.Claim != result.Stuck || e.Undone || e.Record.Partial {
				return nil
			}
			if slices.ContainsFunc(e.HealthProblems(), func(p facts.HealthProblem) bool { return !p.Final || e.Live.Has(p.Object) }) {
				return nil
			}
			late := facts.Having(e.Events, timeline.Ready, timeline.Completed).Where(func(event timeline.Event) bool {
				_, inChart := e.Manifest.Find(event.Object)
				return inChart && event.Container == "" && event.Seconds >= e.Claimed
			})
			if len(late) == 0 {
				return nil
			}
			last := late[len(late)-1]
			return []rules.Finding{rules.About(last.Object).Quoting(e.Message).
				Say("The engine gave up after %s. %s has been %s since %s after that.", Duration(e.Claimed), e.At(last.Object), last.Verb, Duration(last.Seconds-e.Claimed))}
		},
	}
}

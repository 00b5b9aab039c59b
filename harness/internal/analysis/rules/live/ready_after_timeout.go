package live

import (
	"slices"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/words"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

var readyAfterTimeout = rules.Rule{
	ID: "ready-after-timeout", Severity: result.Error,
	Cause:   "A workload became ready, or a Job completed, only after the engine's time-out, so the release is recorded as failed.",
	Engines: "Helm and Flux. Neither looks again once its wait has ended, and the hooks that were still to come never run.",
	Fix:     "deploy again. If it always takes that long, raise the time-out: --timeout for Helm, spec.timeout for Flux.",
	Find: func(e facts.Step, report rules.Report) {
		if e.Record == nil || e.Record.Status != facts.RevisionFailed || e.Claim != result.Stuck || e.Undone || e.Record.Partial {
			return
		}
		if len(e.Repairs()) > 0 {
			return
		}
		// An object that was never created is no problem: the engine did not get that far.
		stands := func(p facts.HealthProblem) bool { return !p.Final || e.Live.Has(p.Object) }
		if slices.ContainsFunc(e.HealthProblems(), stands) {
			return
		}
		for _, event := range slices.Backward(facts.Having(e.Events, timeline.Ready, timeline.Completed)) {
			if _, inChart := e.Manifest.Find(event.Object); !inChart || event.Container != "" || event.Seconds < e.Claimed {
				continue
			}
			f := rules.About(event.Object).Quoting(e.Message)
			f = f.Say("The engine gave up after %s. %s has been %s since %s after that.",
				words.Duration(e.Claimed), e.At(event.Object), event.Verb, words.Duration(event.Seconds-e.Claimed))
			report(f)
			return
		}
	},
}

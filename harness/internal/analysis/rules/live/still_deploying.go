package live

import (
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/words"
	"github.com/seatrial/seatrial/harness/result"
)

var stillDeploying = rules.Rule{
	ID: "still-deploying", Severity: result.Inconclusive,
	Cause:   "The engine is still at work, or some pods have only just become unready, and the time-out has not passed.",
	Engines: "All.",
	Fix:     "run seatrial diagnose again later. To judge sooner, give --timeout or --patience.",
	Find: func(e facts.Step) []rules.Finding {
		if e.Record == nil || !e.Record.TooEarly {
			return nil
		}
		f := rules.About(e.Record.Object)
		if waited := words.Duration(e.Now - e.Claimed); e.Claim == "" {
			f = f.Say("The %s is under way. The engine has waited for %s of %s.", e.Action, waited, words.Duration(e.Timeout)).Quoting(e.Message)
		} else {
			f = f.Say("The release is not healthy yet. Its pods have had %s of %s.", waited, words.Duration(e.Timeout))
		}
		const most = 6
		for _, problem := range e.HealthProblems() {
			// What has not been created is waiting for what has.
			if !problem.Final && len(f.Evidence) < most {
				f = f.Quoting(problem.String())
			}
		}
		return []rules.Finding{f}
	},
}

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
	Find: func(e facts.Step, report rules.Report) {
		if e.Record == nil || !e.Record.TooEarly {
			return
		}
		f := rules.About(e.Record.Object)
		if waited := words.Duration(e.Now - e.Claimed); e.Claim == "" {
			f = f.Say("The %s is under way. The engine has waited for %s of %s.", e.Action, waited, words.Duration(e.Timeout)).Quoting(e.Message)
		} else {
			f = f.Say("The release is not healthy yet. Its pods have had %s of %s.", waited, words.Duration(e.Timeout))
		}
		const most = 6
		for _, problem := range e.PassingProblems() {
			if len(f.Evidence) < most {
				f = f.Quoting(problem.String())
			}
		}
		report(f)
	},
}

var couldNotSee = rules.Rule{
	ID: "could-not-see", Severity: result.Inconclusive,
	Cause:   "A part of a live release could not be read, so nothing is concluded about that part.",
	Engines: "All.",
	Fix:     "run seatrial diagnose with a user that may list those kinds and get pods/log.",
	Find: func(e facts.Step, report rules.Report) {
		if e.Record == nil || len(e.Record.Unseen) == 0 {
			return
		}
		f := rules.About(e.Record.Object)
		for _, unseen := range e.Record.Unseen {
			f = f.Say("seatrial could not see %s.", unseen)
		}
		if len(e.Record.Unread) > 0 {
			f = f.Say("So nothing is known of %s.", rules.Few(e.Record.Unread))
		}
		if e.Record.Remote {
			f = f.WithFix("run seatrial diagnose with the --context of that cluster too.")
		}
		report(f)
	},
}

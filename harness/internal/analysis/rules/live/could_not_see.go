package live

import (
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/result"
)

var couldNotSee = rules.Rule{
	ID: "could-not-see", Severity: result.Inconclusive,
	Cause:   "A part of a live release could not be read, so nothing is concluded about that part.",
	Engines: "All.",
	Fix:     "run seatrial diagnose with a user that may list those kinds and get pods/log.",
	Find: func(e facts.Step) []rules.Finding {
		if e.Record == nil || len(e.Record.Unseen) == 0 {
			return nil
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
		return []rules.Finding{f}
	},
}

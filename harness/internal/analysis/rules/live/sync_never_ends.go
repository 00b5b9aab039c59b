package live

import (
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/words"
	"github.com/seatrial/seatrial/harness/result"
)

var syncNeverEnds = rules.Rule{
	ID: "sync-never-ends", Severity: result.Warning,
	Cause:   "A sync waits for a hook or a wave that does not finish. While it runs no other sync starts, so a fix in git is not deployed.",
	Engines: "Argo CD, which by default gives a sync no time-out.",
	Fix:     "fix the cause, and then end the sync with argocd app terminate-op.",
	Find: whileHeld(facts.SyncRunning, func(e facts.Step, f rules.Finding) (rules.Finding, bool) {
		f = f.Say("The sync of %s has been running for %s. "+
			"By default Argo CD never ends it, and starts no other, so a fix in git is not deployed.",
			e.Record.Object, words.Duration(e.Now))
		f = f.WithFix("fix the cause, and then run: argocd app terminate-op %s/%s", e.Record.Namespace, e.Record.Object.Name())
		return f, e.Claim == result.Stuck
	}),
}

package live

import (
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/result"
)

var releaseSuspended = rules.Rule{
	ID: "release-suspended", Severity: result.Warning,
	Varies:  "an error if the release has never been deployed",
	Cause:   "A HelmRelease has suspend: true, so Flux deploys no change and its status is as old as the suspension.",
	Engines: "Flux.",
	Fix:     "run flux resume helmrelease, or remove spec.suspend in git.",
	Find: whileHeld(facts.Suspended, func(e facts.Step, f rules.Finding) (rules.Finding, bool) {
		if neverDeployed := e.Record.Revision == 0 && e.Message == ""; neverDeployed {
			f = f.As(result.Error)
		}
		f = f.Say("%s is suspended. Flux deploys no change to it, and does not update its status.", e.Record.Object)
		f = f.WithFix("if that is no longer meant, remove spec.suspend in git, or run: flux resume helmrelease %s -n %s",
			e.Record.Object.Name(), e.Record.Namespace)
		return f, true
	}),
}

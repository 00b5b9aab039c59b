package live

import (
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/result"
)

var awaitsSync = rules.Rule{
	ID: "awaits-sync", Severity: result.Warning,
	Varies:  "an error if the Application has never been synced",
	Cause:   "An Application's source has objects that no sync has created, and no sync is running.",
	Engines: "Argo CD, without automated sync or outside a sync window.",
	Fix:     "sync the Application, or turn on syncPolicy.automated.",
	Find: whileHeld(facts.AwaitsSync, func(e facts.Step, f rules.Finding) (rules.Finding, bool) {
		if e.Refused() {
			f = f.As(result.Error)
		}
		return f.Say("%s has objects that no sync has created, and no sync is running.", e.Record.Object), true
	}),
}

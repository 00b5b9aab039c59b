package live

import (
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/result"
)

var rolledBack = rules.Rule{
	ID: "rolled-back", Severity: result.Warning,
	Cause:   "The latest upgrade failed, and the engine rolled it back. Helm lists the release as deployed, but it runs the earlier version.",
	Engines: "Helm with --atomic or --rollback-on-failure, and Flux with remediation.",
	Fix:     "fix the cause, and upgrade again. If it is not known, upgrade without the rollback and diagnose that, or run seatrial check on the chart.",
	Find: whileHeld(facts.RolledBack, func(e facts.Step, f rules.Finding) (rules.Finding, bool) {
		f = f.Say("The upgrade of %s failed, and the engine rolled it back. "+
			"The earlier version runs, so the cluster may no longer show the cause.", e.Record.Object)
		return f, true
	}),
}

package live

import (
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/result"
)

var retriesExhausted = rules.Rule{
	ID: "retries-exhausted", Severity: result.Warning,
	Cause:   "A HelmRelease has failed as often as its remediation allows. Flux does not try again until its chart, values or spec change.",
	Engines: "Flux. By default it makes one attempt.",
	Fix:     "fix the cause. If that changes nothing in the HelmRelease, run flux reconcile helmrelease with --reset.",
	Find: whileHeld(facts.RetriesExhausted, func(e facts.Step, f rules.Finding) (rules.Finding, bool) {
		f = f.Say("Flux has given up on %s. It does not try again until the chart, the values or the spec change.", e.Record.Object)
		if e.Undone && e.Record.Status == facts.RevisionUninstalled {
			f = f.Say("It has uninstalled the failed attempt, so the cluster may no longer show the cause.")
		}
		return f.WithFix("fix the cause. If that changes nothing in the HelmRelease, run: flux reconcile helmrelease %s -n %s --reset",
			e.Record.Object.Name(), e.Record.Namespace), true
	}),
}

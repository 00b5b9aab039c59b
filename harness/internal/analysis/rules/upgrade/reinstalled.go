package upgrade

import (
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/result"
)

var reinstalled = rules.Rule{
	ID: "reinstalled", Severity: result.Warning,
	Cause:   "The upgrade failed, so the release was uninstalled and installed again. Everything stopped meanwhile, and what the chart does not keep was deleted.",
	Engines: "Helm with +reinstall, which is what the Helm controller of k3s and RKE2 does by default.",
	Fix:     "mend what made the upgrade fail. To keep k3s from reinstalling, set failurePolicy: abort in the HelmChart.",
	Find: func(e facts.Step, report rules.Report) {
		if e.Reinstalled != "" {
			report(rules.About().Say("The upgrade failed, so the release was uninstalled and installed again.").Quoting(e.Reinstalled))
		}
	},
}

// AsReinstall turns a predicted refusal of an update into what an engine that reinstalls makes of it. Any other finding stays as it is.
func AsReinstall(p facts.Prediction, f rules.Finding) rules.Finding {
	if !p.Semantics.Reinstalls || !p.Upgrades() || f.ID != "immutable-field" || f.Severity != result.Error {
		return f
	}
	f.Outcome, f.Refines = result.OutcomeInterrupted, nil
	return reinstalled.Complete(f.As(result.Warning).Say("The release is then uninstalled and installed again, which deletes all that the chart does not keep."))
}

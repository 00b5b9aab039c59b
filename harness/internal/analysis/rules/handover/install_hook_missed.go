package handover

import (
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

var installHookMissed = rules.Rule{
	ID: "install-hook-missed", Severity: result.Warning,
	Cause:   "An install was killed, and the engine went on with an upgrade. The install hooks that had not run yet never will.",
	Engines: "Flux. Helm needs an uninstall and a new install, and Argo CD runs install hooks on every sync.",
	Fix:     "run the hook on upgrades too, and make it safe to repeat.",
	Find: func(e facts.Step) []rules.Finding {
		killedInstall := e.Action == result.Interrupt && e.Interruption != nil && e.Interruption.OfInstall
		if !killedInstall || e.Claim == "" || e.Order.RerunsInstallHooks {
			return nil
		}
		var found []rules.Finding
		history := e.History()
		for _, hook := range e.Where(manifest.Object.IsInstallOnly) {
			if !history.Has(hook.Ref, timeline.Created) {
				found = append(found, rules.About(hook.Ref).At(hook.Ref, "metadata.annotations."+manifest.HelmHook).
					Say("%s is a %s hook, and the install was killed before its turn.", facts.At(hook), rules.HookOf(hook)).
					Say("The next try was an upgrade, so the hook has never run."))
			}
		}
		return found
	},
}

package handover

import (
	"fmt"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

var releasePending = rules.Rule{
	ID: "release-pending", Severity: result.Warning, Varies: "an error if the command that frees it fails. On a live release it is an error, or info while the helm command may still be running",
	Cause:   "A helm command was killed before it could record its result. The release stays pending-install or pending-upgrade, and Helm refuses every later upgrade.",
	Engines: "Helm, with any chart. Flux marks the revision as failed and goes on, and Argo CD keeps no such lock.",
	Fix:     "run helm rollback to the last deployed revision, or helm uninstall if the first install was killed. Then deploy again.",
	Find: func(e facts.Step, report rules.Report) {
		if e.Interruption == nil || e.Interruption.Pending == nil || e.Claim == "" && e.Record == nil {
			return
		}
		pending := *e.Interruption.Pending
		command, caution := freeing(pending)
		f := rules.About().Say("Revision %d of release %s is left %s, so Helm refuses every upgrade: it does not recover by itself.", pending.Revision, pending.Release, pending.Status)
		if e.Record != nil {
			f.Objects = append(f.Objects, e.Record.Object)
			if f = f.As(result.Error).Say("%s", e.Record.Abandoned); e.Record.Abandoned == "" {
				f = rules.About(e.Record.Object).As(result.Info).
					Say("Revision %d of release %s is %s. If its helm command has been killed, it stays so, and Helm refuses every upgrade.", pending.Revision, pending.Release, pending.Status)
			}
			report(f.WithFix("if no helm command is still running, run `%s`, and deploy again.%s", command, caution))
			return
		}
		f = f.Quoting(e.Interruption.Refusal).WithFix("run `%s`, and deploy again.%s", command, caution)
		if e.Interruption.NotFreed != "" {
			f = f.As(result.Error).Quoting(e.Interruption.NotFreed)
			report(f.Say("seatrial tried the command below, and it did not succeed. The next try %s.", ended(e.Claim)))
		} else {
			report(f.Say("seatrial freed it with the command below, and the next try %s.", ended(e.Claim)))
		}
	},
	Predict: func(p facts.Prediction, report rules.Report) {
		if p.Interruption != nil && p.Semantics.RollsBack() {
			report(rules.About().
				Say("A killed deployment leaves the release pending, so Helm refuses every later one: it does not recover by itself."))
		}
	},
}

// Pending is the finding for an upgrade that would meet a pending release.
func Pending(p facts.Pending) result.Finding {
	command, caution := freeing(p)
	f := rules.About().As(result.Error).Say("Revision %d of release %s is %s, so Helm refuses every upgrade.", p.Revision, p.Release, p.Status)
	return releasePending.Complete(f.WithFix("if no helm command is still running, run `%s` first.%s", command, caution)).Finding
}

// freeing gives the command that frees a release, and a sentence on what it costs.
func freeing(p facts.Pending) (command, caution string) {
	if revision := p.RollbackTo(); revision > 0 {
		return fmt.Sprintf("helm rollback %s %d -n %s", p.Release, revision, p.Namespace), ""
	}
	return fmt.Sprintf("helm uninstall %s -n %s", p.Release, p.Namespace), " That deletes what the install has made so far, volume claims too."
}

var hookLeftByInterrupt = rules.Rule{
	ID: "hook-left-by-interrupt", Severity: result.Error,
	Cause:   "The engine was killed before it could delete a hook. The hook's delete policy lacks before-hook-creation, so every later try fails to create it.",
	Engines: "Helm 3, and Helm 4 and Flux on a release that they apply from the client. Server-side apply and Argo CD patch the hook that is left.",
	Fix:     "add before-hook-creation to the hook's helm.sh/hook-delete-policy. Until then, delete the hook that is left before you deploy again.",
	Find: func(e facts.Step, report rules.Report) {
		if e.Interruption == nil || e.Claim != result.Failed {
			return
		}
		for _, hook := range e.Where(reliesOnCleanUp) {
			if e.Refusals().About(facts.RefusedExists, hook.Ref) && e.Live.Has(hook.Ref) {
				report(leftHook(hook).Quoting(e.Message))
			}
		}
	},
	Predict: func(p facts.Prediction, report rules.Report) {
		if p.Action != result.Interrupt || !p.Semantics.StoresRelease || p.Semantics.ServerSideApply {
			return
		}
		for _, hook := range p.HooksIn(p.Order.InterruptedIn(p.Manifest, p.Action)) {
			switch _, sameName := p.Previous.Find(hook.Ref); {
			case !reliesOnCleanUp(hook) || hook.NamedByRevision || hook.Ref.Name() == "":
			case sameName:
				report(leftHook(hook))
			default:
				report(leftHook(hook).Unsettled()) // its name may be random
			}
		}
	},
}

// reliesOnCleanUp holds for a hook that only the run which made it deletes.
func reliesOnCleanUp(o manifest.Object) bool {
	return len(o.HelmHooks) > 0 && slices.Contains(o.DeletePolicies, "hook-succeeded") && !slices.Contains(o.DeletePolicies, "before-hook-creation")
}

func leftHook(hook manifest.Object) rules.Finding {
	return rules.About(hook.Ref).At(hook.Ref, "metadata.annotations.helm.sh/hook-delete-policy").
		Say("%s is a %s hook with the delete policy %s. A killed deployment leaves it in place, and no later one can create it again.",
			facts.At(hook), rules.HookOf(hook), strings.Join(hook.DeletePolicies, ","))
}

var installHookMissed = rules.Rule{
	ID: "install-hook-missed", Severity: result.Warning,
	Cause:   "An install was killed, and the engine went on with an upgrade. The install hooks that had not run yet never will.",
	Engines: "Flux. Helm needs an uninstall and a new install, and Argo CD runs install hooks on every sync.",
	Fix:     "run the hook on upgrades too, and make it safe to repeat.",
	Find: func(e facts.Step, report rules.Report) {
		killedInstall := e.Action == result.Interrupt && e.Interruption != nil && e.Interruption.OfInstall
		if !killedInstall || e.Claim == "" || e.Order.RerunsInstallHooks {
			return
		}
		for _, hook := range e.Where(manifest.Object.IsInstallOnly) {
			if !e.HistoryOf(hook.Ref).Has(hook.Ref, timeline.Created) {
				report(rules.About(hook.Ref).At(hook.Ref, "metadata.annotations."+manifest.HelmHook).
					Say("%s is a %s hook, and the install was killed before its turn.", facts.At(hook), rules.HookOf(hook)).
					Say("The next try was an upgrade, so the hook has never run."))
			}
		}
	},
}

package hooks

import (
	"fmt"
	"maps"
	"slices"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/engine/lifecycle"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

var installHookReran = rules.Rule{
	ID: "install-hook-reran", Severity: result.Warning,
	Cause:   "A hook that the chart meant only for the first install ran again on a later deployment.",
	Engines: "Argo CD, which does not tell an install from an upgrade. It runs pre-install as PreSync and post-install as PostSync, on every sync.",
	Fix:     "make the hook safe to repeat, and declare it for upgrades too. Make any object but a Job or a Pod an ordinary resource.",
	Find: func(e facts.Step, report rules.Report) {
		if !e.Redeploys() {
			return
		}
		for _, hook := range e.Where(manifest.Object.IsInstallOnly) {
			// The try that was killed may not have got as far as the hook.
			if e.Interruption != nil && e.Interruption.OfInstall && !e.Earlier.Has(hook.Ref, timeline.Created) {
				continue
			}
			// A hook's account and roles are made again with it, to no effect.
			if e.Events.Has(hook.Ref, timeline.Created) && (manifest.RunsToEnd(hook.Ref) || e.Events.Has(hook.Ref, timeline.Changed)) {
				cited := facts.Having(e.Events.About(hook.Ref), timeline.Created, timeline.Changed, timeline.Logged)
				report(explainRerun(e, hook, "created").Citing(cited))
			}
		}
	},
	Predict: func(p facts.Prediction, report rules.Report) {
		if p.TakesOver() && p.HandOver.Installs {
			for _, hook := range p.Where(func(o manifest.Object) bool { return o.IsInstallOnly() && manifest.RunsToEnd(o.Ref) }) {
				report(explainRerun(p.Step, hook, "creates"))
			}
		}
		if !p.Redeploys() || !p.Order.RerunsInstallHooks {
			return
		}
		s, before := p.Schedule(), p.Previous.ByRef()
		for _, hook := range p.Where(manifest.Object.IsInstallOnly) {
			old, ran := before[hook.Ref]
			// What is deleted after each sync has no content to lose, and labels commonly hold the chart's version.
			differs := len(hook.Random) > 0 || !maps.Equal(old.Fields.Under("data."), hook.Fields.Under("data."))
			changes := ran && differs && !p.Order.DeletedOnSuccess(hook)
			if s.Makes(hook) && (manifest.RunsToEnd(hook.Ref) || changes) {
				report(explainRerun(p.Step, hook, "creates"))
			}
		}
	},
}

func explainRerun(e facts.Step, hook manifest.Object, creates string) rules.Finding {
	f := aboutHook(e, hook).Say("%s, and this %s %s it again.", isAHook(hook), e.Action, creates).WithFix("%s", rerunFix(e, hook))
	if h := e.HandOver; e.TakesOver() && h.Installs {
		return f.Say("%s finds no record of the release that %s deployed, so it takes it over with an install.", h.To, h.From)
	}
	return f.Say("Argo CD runs install hooks on every sync. Helm and Flux run them once.")
}

// rerunFix suggests an ordinary resource only where nothing depends on the order that the hook gives.
func rerunFix(e facts.Step, hook manifest.Object) string {
	if manifest.RunsToEnd(hook.Ref) {
		return "make the hook safe to repeat: have it check first whether its work is already done. " +
			"Then add the matching upgrade event to its annotation, so that every engine runs it alike."
	}
	users := e.Users(hook.Ref)
	early := slices.IndexFunc(users, func(o manifest.Object) bool {
		return slices.Contains(o.Needs, hook.Ref) && e.Order.Runs(o, e.Action, lifecycle.Pre)
	})
	switch {
	case early >= 0:
		return fmt.Sprintf("render the same content every time, for example from a value. "+
			"It must stay a hook, because %s needs it before the ordinary resources exist.", users[early].Ref)
	case len(hook.Random) > 0:
		return fmt.Sprintf("take %s from a value, or create the object outside the chart. "+
			"Argo CD renders a new random value on every sync.", rules.Few(hook.Random))
	}
	return "make it an ordinary resource. " + adoptionCost
}

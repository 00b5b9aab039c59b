package hooks

import (
	"fmt"
	"slices"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/engine/lifecycle"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

var neverRendered = rules.Rule{
	ID: "never-rendered", Severity: result.Warning,
	Cause:   "A hook or another object is rendered only for an upgrade, by a condition on .Release.IsUpgrade, .Release.IsInstall or .Release.Revision.",
	Engines: "Argo CD, which renders every sync as a first install.",
	Fix:     "make the condition depend on a value, and not on .Release.",
	Find:    findUnrendered,
	Predict: func(p facts.Prediction, report rules.Report) { findUnrendered(p.Step, report) },
}

func findUnrendered(e facts.Step, report rules.Report) {
	// Another engine's manifest differs from our rendering only by what lookup finds.
	if !e.Order.RerunsInstallHooks || e.Action != result.Upgrade {
		return
	}
	due := lists.Filter(e.Unrendered, func(o manifest.Object) bool { return lifecycle.HelmOrder().Phase(o, e.Action) != lifecycle.Never })
	if len(due) == 0 {
		return
	}
	// A Job's account and settings come and go with it, so the Job stands for them all.
	first := due[max(0, slices.IndexFunc(due, func(o manifest.Object) bool { return manifest.RunsToEnd(o.Ref) }))]
	others := slices.DeleteFunc(due.Refs(), func(ref timeline.Ref) bool { return ref == first.Ref })
	what := facts.At(first)
	if e.Order.IsHook(first) {
		what += fmt.Sprintf(", a %s hook,", rules.HookOf(first))
	}
	f := rules.About(append([]timeline.Ref{first.Ref}, others...)...).Citing(facts.Having(e.Events, timeline.Claimed)).
		Say("Helm renders %s for this upgrade, but Argo CD never does.", what).
		Say("Argo CD renders every sync as a first install: .Release.IsUpgrade is always false, and .Release.Revision is always 1.")
	if len(others) > 0 {
		f = f.Say("It also leaves out %s.", rules.Few(others))
	}
	report(withRenderFix(e, f, first))
}

// withRenderFix advises dropping the condition only where the hook could then run on a first sync.
func withRenderFix(e facts.Step, f rules.Finding, hook manifest.Object) rules.Finding {
	if !e.Order.IsHook(hook) {
		return f
	}
	isAbsent := func(o manifest.Object) bool {
		return e.Order.IsOrdinary(o) && e.Order.Awaits(hook, o, e.Action) && uses(e, hook, o)
	}
	if absent, found := lists.First(slices.Concat(e.Manifest, e.Unrendered), isAbsent); found {
		return f.WithFix("make the condition depend on a value that you turn on after the first sync. "+
			"Do not just remove it: the hook would then run on the first sync, before %s exists.", absent.Ref)
	}
	return f.WithFix("remove the condition, and let the hook's annotation say when it runs. " +
		"Argo CD then runs it on the first sync too, so make it safe there, and add the matching install event.")
}

// uses reports whether an object's pods need another, or are given its address.
func uses(e facts.Step, user, other manifest.Object) bool {
	if other.Ref.Kind() != "Service" {
		return slices.Contains(user.Needs, other.Ref)
	}
	return slices.ContainsFunc(e.Programs(user), func(program *facts.Program) bool { return program.Addresses(other) })
}

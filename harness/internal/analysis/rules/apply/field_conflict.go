package apply

import (
	"fmt"
	"slices"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/result"
)

var fieldConflict = rules.Rule{
	ID: "field-conflict", Severity: result.Error, Outcome: result.OutcomeRefused,
	Varies: "a predicted warning if only a cluster can tell whether the other manager has written the field",
	Cause: "Another field manager owns a field that the chart sets to another value, so server-side apply reports a conflict. " +
		"That may be an autoscaler, a person, or the engine that had the release before.",
	Engines: "Helm 4, and kubectl with --server-side. Flux and Argo CD force the conflict, and Helm 3 overwrites the field.",
	Fix:     "if something else is meant to own the field, leave it out of the chart. Otherwise, upgrade with --force-conflicts.",
	Remedy:  "if the other manager's value is the right one, put it in your values. Otherwise, upgrade with --force-conflicts.",
	Find: func(e facts.Step, report rules.Report) {
		if !e.FailedFor(facts.RefusedConflict) {
			return
		}
		conflict := e.Refusals().Of(facts.RefusedConflict)[0]
		f, object := rules.About(e.Named()...).Quoting(e.Message), "an object"
		if len(f.Objects) > 0 {
			f, object = f.At(f.Objects[0], conflict.Path()), e.At(f.Objects[0])
		}
		const wording = "The chart sets %s of %s, but the field manager %s has changed that field and now owns it."
		report(f.Say(wording, conflict.Field, object, conflict.By))
	},
	Predict: func(p facts.Prediction, report rules.Report) {
		var found mistakes
		for _, c := range p.Updates() {
			for _, conflicts := range lists.Group(refusalsOf(c, isConflict), func(u facts.RefusedUpdate) string { return u.Manager }) {
				first, paths := conflicts[0], facts.PathsOf(changesOf(conflicts))
				found.add(fmt.Sprint(first.Manager, paths, first.Controller), foreseenConflict(p, c, first, paths))
			}
		}
		report(found.findings()...)
	},
}

func foreseenConflict(p facts.Prediction, c *facts.Change, first facts.RefusedUpdate, paths []string) rules.Finding {
	const wording = "This %s sets %s of %s, which the field manager %s owns, so server-side apply reports a conflict."
	f := rules.About(c.Ref).At(c.Ref, paths[0]).QuotingPaths(paths).Say(wording, p.Action, rules.Few(paths), facts.At(c.New), first.Manager)
	switch {
	case first.Controller != nil:
		f = f.WithFix("leave %s out of the chart.", first.Controller.Field)
	case p.HandOver != nil && slices.Contains(p.HandOver.FormerManagers, first.Manager):
		f = f.WithFix("deploy with --force-conflicts, which takes those fields from the engine that had the release before.")
	}
	return sayingController(f, first)
}

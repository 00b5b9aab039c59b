package drift

import (
	"cmp"
	"fmt"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// PatchReverted is the only rule for a step that ends with its own write.
var PatchReverted = rules.Rule{
	ID: "patch-reverted", Severity: result.Warning,
	Cause:   "Another manager overwrote a change to a live object, or a mutating webhook kept the change from being stored.",
	Engines: "argocd+selfheal and flux+drift revert it within seconds. Helm 3, Flux and Argo CD revert it at the next upgrade. A reconciler or a webhook can do so under any engine.",
	Fix:     "make the change in the source that the other manager reads, such as the chart's values.",
	Find: func(e facts.Step, report rules.Report) {
		for _, edit := range e.Edits {
			switch {
			case e.Action.IsEdit() && len(edit.Dropped) > 0:
				report(explainDropped(e, edit))
			case edit.Undone != nil:
				f := rules.About(edit.Object)
				if len(edit.Fields) > 0 {
					f = f.At(edit.Object, edit.Fields[0])
				}
				report(f.Citing(e.EventsOf(edit.Object, timeline.Created, timeline.Changed)).
					Say("The %s was undone by %s.", describeEdit(e, edit), cmp.Or(edit.Undone.Manager, "another manager")).
					QuotingPaths(edit.Fields).Quoting(fmt.Sprintf("It lasted %.1f s.", edit.Undone.After)))
			}
		}
	},
}

func explainDropped(e facts.Step, edit state.Edit) rules.Finding {
	f := rules.About(edit.Object).At(edit.Object, edit.Dropped[0]).QuotingPaths(edit.Dropped).
		Say("The %s of %s never landed: the cluster did not store %s as it was sent.", edit.Action, e.At(edit.Object), rules.Few(edit.Dropped))
	if len(edit.Webhooks) == 0 {
		return f.Say("No mutating webhook applies to it, so the API server or one of its admission policies changed it.")
	}
	for _, webhook := range edit.Webhooks {
		f = f.Quoting("It went through the mutating webhook " + webhook + ".")
	}
	return f.WithFix("make the change in the source that the webhook reads.")
}

// describeEdit names an edit, as in "scale of Deployment/app (templates/app.yaml), in spec.replicas,".
func describeEdit(e facts.Step, edit state.Edit) string {
	if edit.Action == result.Delete {
		return "deletion of " + e.At(edit.Object)
	}
	return fmt.Sprintf("%s of %s, in %s,", edit.Action, e.At(edit.Object), rules.Few(edit.Fields))
}

var driftUnnoticed = rules.Rule{
	ID: "drift-unnoticed", Severity: result.Warning, Varies: "an error if the object was deleted",
	Cause:   "A live object was changed or deleted by hand, and the engine has not restored it.",
	Engines: "Flux without drift detection, even on a redeploy. Helm, and Argo CD without self-heal, until the next deployment.",
	Fix:     "if you want the change, make it in the chart's values. If not, turn on Flux's driftDetection or Argo CD's selfHeal.",
	Find: func(e facts.Step, report rules.Report) {
		if e.Action != result.Hold && (!e.Redeploys() || e.Claim != result.Succeeded) {
			return
		}
		for _, edit := range e.Edits {
			object, inChart := e.Rendered(edit.Object)
			if !inChart || !e.Order.IsOrdinary(object) || edit.Undone != nil {
				continue
			}
			f := rules.About(edit.Object).Citing(facts.Having(e.Earlier, timeline.Changed, timeline.Deleted).Where(func(event timeline.Event) bool {
				return event.Object == edit.Object && !event.ByEngine()
			}))
			if edit.Action == result.Delete {
				f = f.As(result.Error)
			} else if edit.Fields = lists.Common(edit.Fields, e.Drifted[edit.Object]); len(edit.Fields) == 0 {
				continue
			}
			if len(edit.Fields) > 0 {
				f = f.At(edit.Object, edit.Fields[0])
			}
			report(f.QuotingPaths(edit.Fields).
				Say("The %s is still in effect after this %s, so the cluster differs from the chart.", describeEdit(e, edit), e.Action))
		}
	},
}

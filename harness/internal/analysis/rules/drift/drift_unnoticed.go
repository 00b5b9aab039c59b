package drift

import (
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

var driftUnnoticed = rules.Rule{
	ID: "drift-unnoticed", Severity: result.Warning, Varies: "an error if the object was deleted",
	Cause:   "A live object was changed or deleted by hand, and the engine has not restored it.",
	Engines: "Flux without drift detection, even on a redeploy. Helm, and Argo CD without self-heal, until the next deployment.",
	Fix:     "if you want the change, make it in the chart's values. If not, turn on Flux's driftDetection or Argo CD's selfHeal.",
	Find: func(e facts.Step) []rules.Finding {
		if e.Action != result.Hold && (!e.Redeploys() || e.Claim != result.Succeeded) {
			return nil
		}
		var found []rules.Finding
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
			} else if edit.Fields = facts.Common(edit.Fields, e.Drifted[edit.Object]); len(edit.Fields) == 0 {
				continue
			}
			if len(edit.Fields) > 0 {
				f = f.At(edit.Object, edit.Fields[0])
			}
			found = append(found, f.QuotingPaths(edit.Fields).
				Say("The %s is still in effect after this %s, so the cluster differs from the chart.", describeEdit(e, edit), e.Action))
		}
		return found
	},
}

package drift

import (
	"cmp"
	"fmt"

	"github.com/seatrial/seatrial/harness/internal/analysis/evidence"
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/analysis/state"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// PatchReverted is the only rule for a step that ends with its own write.
func PatchReverted() rules.Rule {
	return rules.Rule{
		ID: "patch-reverted", Severity: result.Warning,
		Cause:   "A change to a live object was overwritten by another manager, or a mutating webhook kept it from landing.",
		Engines: "argocd+selfheal and flux+drift within seconds. Helm 3, Flux and Argo CD at the next upgrade. Any reconciler or webhook, under every engine.",
		Fix:     "make the change at the source that the other manager reads.",
		Find: func(e evidence.Evidence) []rules.Finding {
			var found []rules.Finding
			for _, edit := range e.Edits {
				switch {
				case e.Action.IsEdit() && len(edit.Dropped) > 0:
					found = append(found, explainDropped(e, edit))
				case edit.Undone != nil:
					found = append(found, rules.About(edit.Object).Citing(e.EventsOf(edit.Object, timeline.Created, timeline.Changed)).
						Say("The %s was undone by %s.", describeEdit(e, edit), cmp.Or(edit.Undone.Manager, "another manager")).
						Quoting(fmt.Sprintf("It held for %.1f s.", edit.Undone.After)))
				}
			}
			return found
		},
	}
}

func explainDropped(e evidence.Evidence, edit state.Edit) rules.Finding {
	f := rules.About(edit.Object).Say("The %s of %s never landed: %s came back otherwise than it was sent.", edit.Action, e.At(edit.Object), rules.Few(edit.Dropped))
	if len(edit.Webhooks) == 0 {
		return f.Say("No mutating webhook covers it, so the API server itself, or a policy of its, changed it.")
	}
	for _, webhook := range edit.Webhooks {
		f = f.Quoting("It went through the mutating webhook " + webhook + ".")
	}
	return f.WithFix("make the change at the source that the webhook reads.")
}

// describeEdit names an edit, as in "scale of Deployment/app (templates/app.yaml), in spec.replicas,".
func describeEdit(e evidence.Evidence, edit state.Edit) string {
	if edit.Action == result.Delete {
		return "deletion of " + e.At(edit.Object)
	}
	return fmt.Sprintf("%s of %s, in %s,", edit.Action, e.At(edit.Object), rules.Few(edit.Fields))
}

package analysis

import (
	"cmp"
	"fmt"

	"github.com/seatrial/seatrial/harness/internal/analysis/state"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func patchReverted() Rule {
	return Rule{
		ID: "patch-reverted", Severity: result.Warning,
		Cause:   "A change to a live object was overwritten by another manager, or a mutating webhook kept it from landing.",
		Engines: "argocd+selfheal and flux+drift within seconds. Helm 3, Flux and Argo CD at the next upgrade. Any reconciler or webhook, under every engine.",
		Fix:     "make the change at the source that the other manager reads.",
		find: func(e Evidence) []finding {
			var found []finding
			for _, edit := range e.Edits {
				switch {
				case e.Action.IsEdit() && len(edit.Dropped) > 0:
					found = append(found, e.explainDropped(edit))
				case edit.Undone != nil:
					found = append(found, about(edit.Object).citing(e.eventsOf(edit.Object, timeline.Created, timeline.Changed)).
						say("The %s was undone by %s.", e.describe(edit), cmp.Or(edit.Undone.Manager, "another manager")).
						quoting(fmt.Sprintf("It held for %.1f s.", edit.Undone.After)))
				}
			}
			return found
		},
	}
}

func (e Evidence) explainDropped(edit state.Edit) finding {
	f := about(edit.Object).say("The %s of %s never landed: %s came back otherwise than it was sent.", edit.Action, e.at(edit.Object), few(edit.Dropped))
	if len(edit.Webhooks) == 0 {
		return f.say("No mutating webhook covers it, so the API server itself, or a policy of its, changed it.")
	}
	for _, webhook := range edit.Webhooks {
		f = f.quoting("It went through the mutating webhook " + webhook + ".")
	}
	return f.fix("make the change at the source that the webhook reads.")
}

// describe names an edit, as in "scale of Deployment/app (templates/app.yaml), in spec.replicas,".
func (e Evidence) describe(edit state.Edit) string {
	if edit.Action == result.Delete {
		return "deletion of " + e.at(edit.Object)
	}
	return fmt.Sprintf("%s of %s, in %s,", edit.Action, e.at(edit.Object), few(edit.Fields))
}

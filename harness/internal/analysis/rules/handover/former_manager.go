package handover

import (
	"encoding/json"
	"fmt"
	"slices"

	"al.essio.dev/pkg/shellescape"

	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/timeline"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/result"
)

var handoverKeepsField = rules.Rule{
	ID: "handover-keeps-field", Severity: result.Warning,
	Cause: "A field that has left the chart stays in the live object, because the engine that first set it still holds it. No later deployment removes it.",
	Engines: "Argo CD and kubectl, for a field that leaves the chart in the deployment that takes the release over. " +
		"An engine that applies on the server, such as Flux after Helm 4 or Argo CD with ServerSideApply, for one that leaves it at any later time too.",
	Fix: "remove the field from the live object with kubectl patch, or let the former engine deploy the new chart before the hand-over.",
	Find: func(e facts.Step, report rules.Report) {
		if e.HandOver == nil {
			return
		}
		for _, kept := range e.HandOver.Kept {
			removals := lists.Map(kept.Pointers, func(pointer string) operation { return operation{Op: "remove", Path: pointer} })
			report(keeps(e, kept).WithFix("remove it yourself: %s", patchCommand(kept.Holder, removals...)))
		}
	},
	Predict: func(p facts.Prediction, report rules.Report) {
		if p.HandOver == nil {
			return
		}
		for _, c := range p.Updates() {
			if manager, paths := c.KeptPaths(p.HandOver.FormerManagers); len(paths) > 0 {
				report(keeps(p.Step, facts.KeptFields{Holder: facts.Holder{Object: c.Ref, Manager: manager}, Paths: paths}))
			}
		}
	},
}

func keeps(e facts.Step, kept facts.KeptFields) rules.Finding {
	paths := slices.Sorted(slices.Values(kept.Paths))
	return rules.About(kept.Object).QuotingPaths(paths).
		Say("The chart no longer sets %s in %s, but the live object keeps that.", rules.Few(paths), e.At(kept.Object)).
		Say("The field manager %s has held it since before the hand-over, and %s removes only what it alone has set.", kept.Manager, e.HandOver.To)
}

var handoverSharesFields = rules.Rule{
	ID: "handover-shares-fields", Severity: result.Warning,
	Cause: "After a hand-over, the former engine's field manager still holds the chart's fields beside the new one. " +
		"Server-side apply removes a field only when its last manager lets go, so the chart can no longer remove them.",
	Engines: "An engine that applies on the server under another name than the former one: Flux after Helm 4, Argo CD with ServerSideApply, and Helm 4 after Flux or Argo CD.",
	Fix:     "after the hand-over, remove the former manager's entry from metadata.managedFields of each object.",
	Find: func(e facts.Step, report rules.Report) {
		if !e.TakesOver() || len(e.HandOver.Shared) == 0 {
			return
		}
		objects := lists.Map(e.HandOver.Shared, func(holder facts.Holder) timeline.Ref { return holder.Object })
		first := e.HandOver.Shared[0]
		entry := fmt.Sprint("/metadata/managedFields/", first.Entry)
		command := patchCommand(first, operation{Op: "test", Path: entry + "/manager", Value: first.Manager}, operation{Op: "remove", Path: entry})
		report(rules.About(objects...).
			Say("The field manager %s still holds the chart's fields in %s, beside %s.", first.Manager, rules.Few(objects), e.HandOver.Manager).
			Say("%s applies on the server, so a field that a later chart leaves out will stay in the live object.", e.HandOver.To).
			WithFix("remove that manager's entry from metadata.managedFields of each object, for example: %s", command))
	},
}

// operation is one of a JSON patch.
type operation struct {
	Op    string `json:"op"`
	Path  string `json:"path"`
	Value string `json:"value,omitempty"`
}

// patchCommand is the kubectl command that sends the patch to the holder's object.
func patchCommand(holder facts.Holder, operations ...operation) string {
	patch, _ := json.Marshal(operations) // texts always encode
	words := []string{"kubectl", "patch", holder.Resource, holder.Object.Name()}
	if holder.Namespace != "" {
		words = append(words, "-n", holder.Namespace)
	}
	return shellescape.QuoteCommand(append(words, "--type=json", "-p", string(patch)))
}

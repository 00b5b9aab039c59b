package handover

import (
	"fmt"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func handoverSharesFields() rules.Rule {
	return rules.Rule{
		ID: "handover-shares-fields", Severity: result.Warning,
		Cause: "After a hand-over, the former engine's field manager still holds the chart's fields beside the new one. " +
			"Server-side apply removes a field only when its last manager lets go, so the chart can no longer remove them.",
		Engines: "An engine that applies on the server under another name than the former one: Flux after Helm 4, Argo CD with ServerSideApply, and Helm 4 after Flux or Argo CD.",
		Fix:     "after the hand-over, remove the former manager's entry from metadata.managedFields of each object.",
		Find: func(e facts.Step) []rules.Finding {
			if !e.TakesOver() || len(e.HandOver.Shared) == 0 {
				return nil
			}
			var objects []timeline.Ref
			for _, holder := range e.HandOver.Shared {
				objects = append(objects, holder.Object)
			}
			first := e.HandOver.Shared[0]
			entry := fmt.Sprint("/metadata/managedFields/", first.Entry)
			command := patchCommand(first, operation{Op: "test", Path: entry + "/manager", Value: first.Manager}, operation{Op: "remove", Path: entry})
			return []rules.Finding{rules.About(objects...).
				Say("The field manager %s still holds the chart's fields in %s, beside %s.", first.Manager, rules.Few(objects), e.HandOver.Manager).
				Say("%s applies on the server, so a field that a later chart leaves out will stay in the live object.", e.HandOver.To).
				WithFix("remove that manager's entry from metadata.managedFields of each object, for example: %s", command)}
		},
	}
}

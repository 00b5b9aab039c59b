package handover

import (
	"slices"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/result"
)

func handoverKeepsField() rules.Rule {
	return rules.Rule{
		ID: "handover-keeps-field", Severity: result.Warning,
		Cause: "A field that has left the chart stays in the live object, because the engine that first set it still holds it. No later deployment removes it.",
		Engines: "Argo CD and kubectl, for a field that leaves the chart in the deployment that takes the release over. " +
			"An engine that applies on the server, such as Flux after Helm 4 or Argo CD with ServerSideApply, for one that leaves it at any later time too.",
		Fix: "remove the field from the live object with kubectl patch, or let the former engine deploy the new chart before the hand-over.",
		Find: func(e facts.Step) []rules.Finding {
			if e.HandOver == nil {
				return nil
			}
			var found []rules.Finding
			for _, kept := range e.HandOver.Kept {
				found = append(found, keeps(e, kept).WithFix("remove it yourself: %s", removal(kept)))
			}
			return found
		},
		Predict: func(p facts.Prediction) []rules.Finding {
			if !p.TakesOver() || !p.HandOver.KeepsFields || !p.Redeploys() {
				return nil
			}
			var found []rules.Finding
			for _, c := range p.Changes().Current {
				if c.Old.Ref == "" || !p.Order.IsOrdinary(c.New) {
					continue
				}
				kept := facts.KeptFields{Holder: facts.Holder{Object: c.Ref, Manager: p.HandOver.FormerManagers[0]}}
				for _, field := range facts.StillStored(c.Old.Body.Object, c.New.Body.Object, c.Old.Body.Object) {
					kept.Paths = append(kept.Paths, field.Path)
				}
				// The field may be part of a list that is replaced whole, or have its default value.
				if len(kept.Paths) > 0 {
					found = append(found, keeps(p.Step, kept).Unsettled())
				}
			}
			return found
		},
	}
}

func keeps(e facts.Step, kept facts.KeptFields) rules.Finding {
	paths := slices.Sorted(slices.Values(kept.Paths))
	return rules.About(kept.Object).QuotingPaths(paths).
		Say("The chart no longer sets %s in %s, but the live object keeps that.", rules.Few(paths), e.At(kept.Object)).
		Say("The field manager %s has held it since before the hand-over, and %s removes only what it alone has set.", kept.Manager, e.HandOver.To)
}

func removal(kept facts.KeptFields) string {
	var operations []operation
	for _, pointer := range kept.Pointers {
		operations = append(operations, operation{Op: "remove", Path: pointer})
	}
	return patchCommand(kept.Holder, operations...)
}

package handover

import (
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
)

var handoverOrphan = rules.Rule{
	ID: "handover-orphan", Severity: result.Warning,
	Cause:   "An object left the chart in the deployment that took the release over. The new engine never knew of it, so nothing prunes or uninstalls it.",
	Engines: "Any hand-over to or from Argo CD, and one to kubectl. Helm and Flux share Helm's record of the release.",
	Fix:     "delete the object yourself. To avoid this, hand the release over with the chart and values that it has, and upgrade afterwards.",
	Find: func(e facts.Step) []rules.Finding {
		if e.Claim != result.Succeeded {
			return nil
		}
		return orphans(e, e.Changes())
	},
	Predict: func(p facts.Prediction) []rules.Finding { return orphans(p.Step, p.Changes()) },
}

// orphans finds what the former engine would have pruned in this step.
func orphans(e facts.Step, changes facts.Changes) []rules.Finding {
	if !e.TakesOver() || !e.HandOver.LosesInventory || !e.Redeploys() {
		return nil
	}
	var left manifest.Manifest
	for _, c := range changes.Departed {
		o := c.Old
		if !o.Keep && !o.FromCRDs && len(o.HelmHooks)+len(o.ArgoHooks) == 0 && (changes.Foreseen || e.Live.Has(o.Ref)) {
			left = append(left, o)
		}
	}
	if len(left) == 0 {
		return nil
	}
	return []rules.Finding{rules.About(left.Refs()...).
		Say("The chart no longer has %s, which %s deployed.", rules.Few(left.Refs()), e.HandOver.From).
		Say("%s knows only what it has deployed itself, so neither this %s nor an uninstall deletes that.", e.HandOver.To, e.Action)}
}

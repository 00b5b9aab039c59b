package hooks

import (
	"github.com/seatrial/seatrial/harness/internal/analysis/evidence"
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func needsMissingObject() rules.Rule {
	return rules.Rule{
		ID: "needs-missing-object", Severity: result.Error,
		Cause:   "A pod cannot start without a Secret, ConfigMap, ServiceAccount or volume claim that nothing has created.",
		Engines: "All.",
		Fix:     "add the object to the chart, correct the reference, or create it first with an apply step.",
		Find: func(e evidence.Evidence) []rules.Finding {
			var found []rules.Finding
			for _, lack := range lacks(e) {
				if e.History().Has(lack.needed, timeline.Deleted) {
					continue
				}
				f := lack.finding().Say("%s needs %s, which nothing has created.", evidence.At(lack.by), lack.needed)
				if other, near := e.NearMiss(lack.needed.Kind(), lack.needed.Name()); near {
					f = f.Say("%s is a few letters off.", e.At(other))
				}
				found = append(found, f)
			}
			return found
		},
	}
}

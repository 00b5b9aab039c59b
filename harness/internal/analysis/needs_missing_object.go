package analysis

import (
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func needsMissingObject() Rule {
	return Rule{
		ID: "needs-missing-object", Severity: result.Error,
		Cause:   "A pod cannot start without a Secret, ConfigMap, ServiceAccount or volume claim that nothing has created.",
		Engines: "All.",
		Fix:     "add the object to the chart, mend the reference, or create it first with an apply step.",
		find: func(e Evidence) []finding {
			var found []finding
			for _, lack := range e.lacks() {
				if e.history().Has(lack.needed, timeline.Deleted) {
					continue
				}
				f := lack.finding().say("%s needs %s, which nothing has created.", at(lack.by), lack.needed)
				if other, near := e.nearMiss(lack.needed.Kind(), lack.needed.Name()); near {
					f = f.say("%s is a few letters off.", e.at(other))
				}
				found = append(found, f)
			}
			return found
		},
	}
}

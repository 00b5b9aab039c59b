package analysis

import (
	"github.com/seatrial/seatrial/harness/internal/analysis/evidence"
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/analysis/rules/handover"
	"github.com/seatrial/seatrial/harness/result"
)

// Predictions is what a step would show, the gravest first.
func Predictions(p evidence.Prediction) []result.Finding {
	var all []rules.Finding
	for _, rule := range Rules() {
		if rule.Predict != nil {
			all = append(all, complete(rule, rule.Predict(p), p.Evidence, result.Predicted)...)
		}
	}
	return gravestFirst(handover.Attribute(p.Evidence, refinePredictions(all)))
}

// refinePredictions lets exact predictions replace general ones. No prediction stands for unexplained.
func refinePredictions(all []rules.Finding) []rules.Finding {
	refined := refine(all)
	for i := range refined {
		if len(refined[i].Refines) == 1 && refined[i].Refines[0] == rules.Unexplained {
			refined[i].Refines = nil
		}
	}
	return refined
}

package analysis

import (
	"slices"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/analysis/rules/handover"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/result"
)

// Predictions is what a step would show, the gravest first.
func Predictions(p facts.Prediction) []result.Finding {
	p.Step = facts.Of(p.Evidence)
	var all []rules.Finding
	for _, rule := range Rules() {
		if rule.Predict != nil {
			all = append(all, complete(rule, rule.Predict(p), p.Step, result.Predicted)...)
		}
	}
	return gravestFirst(handover.Attribute(p.Step, mostExact(all)))
}

// StandInTests reports whether a step that ran stand-ins can bear out or refute a prediction.
// It cannot if that depends on a program, or is about an object for which a placeholder did a program's work.
func StandInTests(step result.Step, predicted result.Finding) bool {
	isEmulated := func(f result.Finding) bool {
		return f.Severity == result.Inconclusive && shareObject(f.Objects, predicted.Objects)
	}
	return !rulesByID()[predicted.ID].OfPrograms && !slices.ContainsFunc(step.Findings, isEmulated)
}

package analysis

import (
	"slices"

	"github.com/seatrial/seatrial/harness/internal/analysis/evidence"
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func unexplained() rules.Rule {
	return rules.Rule{
		ID: rules.Unexplained, Severity: result.Error,
		Cause:   "The step did not go well, and no other rule knows why.",
		Engines: "All.",
		Fix:     "start from the evidence; run again with --keep always to look at the cluster.",
		Find: func(e evidence.Evidence) []rules.Finding {
			if !e.Answered() || e.OK() || inconclusive(e) || slices.ContainsFunc(causes(e), explains) {
				return nil
			}
			f := rules.About().Say("No rule knows the cause.")
			if objects := inTheWay(e); len(objects) > 0 {
				f = rules.About(objects...).Say("%s is in the way, and no rule knows the cause.", e.At(objects[0]))
			}
			return []rules.Finding{f.Quoting(e.Message).Citing(evidence.Having(e.Events, timeline.Warned, timeline.Waiting))}
		},
	}
}

// inTheWay is the best guess at what a step fell over: what the engine names, else a waiting hook, else what ails.
func inTheWay(e evidence.Evidence) []timeline.Ref {
	if named := e.NamedIn(e.Message); len(named) > 0 {
		return named
	}
	if hooks := e.PendingHooks(); len(hooks) > 0 {
		return hooks.Refs()
	}
	var unhealthy []timeline.Ref
	for _, a := range e.HealthProblems() {
		unhealthy = append(unhealthy, a.Object)
	}
	return unhealthy
}

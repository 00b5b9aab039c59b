package analysis

import (
	"slices"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/result"
)

var refusedByCluster = rules.Rule{
	ID: "refused-by-cluster", Severity: result.Error,
	Cause: "The API server refused a write for a reason of the cluster's own, such as a permission, a missing namespace, " +
		"or an admission webhook or policy that is not the chart's.",
	Engines: "All.",
	Fix:     "change the object as the API server asks, or ask the cluster's administrator to allow it.",
	Find: func(e facts.Step, report rules.Report) {
		if !lacksCause(e) {
			return
		}
		for _, denial := range e.DeniedWrites() {
			report(explainDenial(e, denial).Quoting(denial.Message))
		}
	},
}

// lacksCause holds for a step that went badly, where no rule for a chart's faults knows why.
func lacksCause(e facts.Step) bool {
	return e.Answered() && !e.OK() && !inconclusive(e) && !slices.ContainsFunc(causes(e), explains)
}

func explainDenial(e facts.Step, denial facts.DeniedWrite) rules.Finding {
	if denial.Object == "" {
		return rules.About().Say("The API server refused a write: %s.", denial.Why)
	}
	f := rules.About(denial.Object)
	if denial.OfPod {
		return f.Say("The API server refuses the pods of %s: %s.", e.At(denial.Object), denial.Why)
	}
	f = f.Say("The API server refused %s: %s.", e.At(denial.Object), denial.Why)
	if c := e.Changes().Of(denial.Object); c.Differs() {
		paths := c.Old.Fields.Differences(c.New.Fields)
		f = f.At(denial.Object, facts.Foremost(paths)).QuotingPaths(paths).Say("This %s changes %s.", e.Action, rules.Few(paths))
	}
	return f
}

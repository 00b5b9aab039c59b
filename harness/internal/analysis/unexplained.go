package analysis

import (
	"slices"

	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func unexplained() Rule {
	return Rule{
		ID: "unexplained", Severity: result.Error,
		Cause:   "The step did not go well, and no other rule knows why.",
		Engines: "All.",
		Fix:     "start from the evidence; run again with --keep always to look at the cluster.",
		find: func(e Evidence) []finding {
			explains := func(f finding) bool { return f.blocks || f.Severity == result.Error }
			if !e.answered() || e.ok() || e.inconclusive() || slices.ContainsFunc(e.causes(), explains) {
				return nil
			}
			f := about().say("No rule knows the cause.")
			if objects := e.inTheWay(); len(objects) > 0 {
				f = about(objects...).say("%s is in the way, and no rule knows the cause.", e.at(objects[0]))
			}
			return []finding{f.quoting(e.Message).citing(having(e.Events, timeline.Warned, timeline.Waiting))}
		},
	}
}

// inTheWay is the best guess at what a step fell over: what the engine names, else a waiting hook, else what ails.
func (e Evidence) inTheWay() []timeline.Ref {
	if named := e.namedIn(e.Message); len(named) > 0 {
		return named
	}
	if hooks := e.pendingHooks(); len(hooks) > 0 {
		return hooks.Refs()
	}
	var ailing []timeline.Ref
	for _, a := range e.ailments() {
		ailing = append(ailing, a.object)
	}
	return ailing
}

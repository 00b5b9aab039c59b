package analysis

import (
	"cmp"
	"slices"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

var unexplained = rules.Rule{
	ID: rules.Unexplained, Severity: result.Error,
	Cause:   "The step did not go well, and no other rule knows why.",
	Engines: "All.",
	Fix:     "start from the evidence. To look at the cluster, run again with --keep always.",
	Find: func(e facts.Step, report rules.Report) {
		if !lacksCause(e) || len(e.DeniedWrites())+len(outlasting(e))+len(endedPods(e)) > 0 {
			return
		}
		f := rules.About().Say("No rule knows the cause.")
		if objects := inTheWay(e); len(objects) > 0 {
			f = rules.About(objects...).Say("%s is in the way, and no rule knows the cause.", e.At(objects[0]))
		}
		if e.Record != nil {
			f = f.WithFix("start from the evidence, and from kubectl describe on the objects that it names.")
		}
		report(withClues(e, f.Quoting(e.Message)))
	},
}

// inTheWay is the best guess at what a step fell over: what the engine names, else a waiting hook, else what is not healthy.
func inTheWay(e facts.Step) []timeline.Ref {
	if named := e.Named(); len(named) > 0 {
		return named
	}
	if hooks := e.PendingHooks(); len(hooks) > 0 {
		return hooks.Refs()
	}
	return lists.Map(e.HealthProblems(), func(p facts.HealthProblem) timeline.Ref { return p.Object })
}

// withClues quotes what the cluster states, since an engine's time-out says nothing by itself.
func withClues(e facts.Step, f rules.Finding) rules.Finding {
	const most = 6
	// An earlier step's warning still counts if its pod has not recovered: Kubernetes may not repeat it.
	unready := e.UnreadyPods()
	standing := e.Symptoms().Where(func(s facts.Symptom) bool { return s.Verb != timeline.Failed && (!s.Earlier || unready.Has(s.Object)) })
	// The latest of each reason is kept, so that a warning that repeats hides no other.
	slices.Reverse(standing)
	reason := func(s facts.Symptom) [2]string { return [2]string{string(s.Subject()), cmp.Or(s.Reason, s.Message)} }
	clues := lists.UniqueBy(standing, reason).Events()
	clues = slices.Concat(clues.About(f.Objects...), clues)
	before := len(f.Evidence)
	for _, clue := range clues {
		if len(f.Evidence) < before+most {
			f = f.Quoting(clue.String())
		}
	}
	problems := e.PassingProblems()
	if len(problems) == 0 {
		problems = e.HealthProblems()
	}
	for _, problem := range problems[:min(len(problems), most)] {
		f = f.Quoting(problem.String())
	}
	if len(problems) == 0 && e.Refused() {
		f = f.Quoting("Every pod of the release is healthy.")
	}
	return f.Citing(facts.Having(e.Events.About(f.Objects...), timeline.Logged))
}

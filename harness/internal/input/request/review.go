package request

import (
	"fmt"
	"slices"

	"github.com/seatrial/seatrial/harness/internal/analysis"
	"github.com/seatrial/seatrial/harness/internal/input/checkconfig"
	"github.com/seatrial/seatrial/harness/result"
)

// reviewer decides which of a run's findings fail it.
type reviewer struct {
	rules  []checkconfig.Rule
	failOn result.Severity
	// plans marks a run of which only the last step is asked about.
	plans bool
	// origin and definedIn go into the report as they are.
	origin, definedIn string
	// installsEarlier marks a run that starts, and whose install is the earlier chart's.
	installsEarlier bool
	// values is nil for a trial with no script, and for a variation.
	values *valueReview
}

// review marks the findings that the rules accept, and makes a miss of each other one that is grave enough.
func (r *reviewer) review(run *result.Run) {
	run.UpgradeFrom, run.DefinedIn = r.origin, r.definedIn
	install := &run.Steps[slices.IndexFunc(run.Steps, func(step result.Step) bool { return step.Action == result.Install })]
	switch {
	case run.Skipped != "" && skipReason(r.rules) == "":
		install.Findings = append(install.Findings, analysis.NotTested("The run was skipped: %s.", run.Skipped))
	case len(install.Findings) > 0 && install.Findings[0].Earlier:
		markEarlier(&install.Findings[0])
		run.Skipped = "the earlier chart cannot be installed, so there is no release to upgrade"
	case r.installsEarlier && install.Status != result.Skipped:
		attribute(run)
	}
	if r.plans {
		keepChange(run)
		install = &run.Steps[len(run.Steps)-1]
	}
	if r.values != nil {
		r.values.complete(run, install)
	}
	for i := range run.Steps {
		r.reviewStep(&run.Steps[i])
	}
}

// keepChange drops the findings of the release as it stands, unless they keep the change from being planned.
func keepChange(run *result.Run) {
	last := len(run.Steps) - 1
	if run.Skipped != "" && len(run.Steps[last].Findings) > 0 && run.Steps[last].Findings[0].Earlier {
		run.Steps[last].Findings = append(run.Steps[last].Findings, analysis.NotTested("There is no plan, since %s.", run.Skipped))
	} else if run.Steps[last].Status == result.Linted {
		for i := range run.Steps[:last] {
			run.Steps[i].Findings = []result.Finding{}
		}
	}
}

func (r *reviewer) reviewStep(step *result.Step) {
	for at := range step.Findings {
		finding := &step.Findings[at]
		finding.Accepted = acceptance(r.rules, *finding)
	}
	step.Misses = append(step.Misses, r.missesOf(*step)...)
}

// MissesOf says which findings of a step fail the trial.
func (t Trial) MissesOf(step result.Step) []result.Miss { return t.reviewer.missesOf(step) }

func (r *reviewer) missesOf(step result.Step) (misses []result.Miss) {
	// What holds up a step fails it at any severity, unless the user or the cluster answers for the hang.
	isExcused := slices.ContainsFunc(step.Findings, func(f result.Finding) bool {
		return f.Blocks && (f.Accepted != "" || f.Severity == result.Inconclusive)
	})
	for _, finding := range step.Findings {
		miss := result.Miss{Key: "findings", Actual: finding.ID + ": " + finding.Message}
		switch {
		case !finding.Counts():
			continue
		case finding.Severity != result.Inconclusive && finding.Severity.Compare(r.failOn) <= 0:
			miss.Expected = fmt.Sprintf("none of severity %s or above", r.failOn)
		case finding.Blocks && step.WentWrong() && !isExcused:
			miss.Expected = "none that holds up the step"
		default:
			continue
		}
		misses = append(misses, miss)
	}
	return misses
}

// acceptance is the reason that the last rule to accept the finding gives. It is empty if none accepts it.
func acceptance(rules []checkconfig.Rule, finding result.Finding) (reason string) {
	for _, rule := range rules {
		if by := slices.IndexFunc(rule.Accept, func(a checkconfig.Acceptance) bool { return a.Covers(finding) }); by >= 0 {
			reason = rule.Accept[by].Reason
		}
	}
	return reason
}

package check

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/seatrial/seatrial/harness/internal/analysis"
	"github.com/seatrial/seatrial/harness/internal/config/checkconfig"
	"github.com/seatrial/seatrial/harness/result"
)

// failing lists the severities at or above one.
func failing(least result.Severity) []result.Severity {
	all := []result.Severity{result.Error, result.Warning, result.Info}
	return all[:slices.Index(all, least)+1]
}

// review marks the findings that the rules accept, and makes a miss of each other one that is grave enough.
func review(rules []checkconfig.Rule, failOn result.Severity) func(*result.Run) {
	return func(run *result.Run) {
		for i := range run.Steps {
			step := &run.Steps[i]
			for at := range step.Findings {
				finding := &step.Findings[at]
				finding.Accepted = cmp.Or(acceptance(rules, *finding), acceptanceOfRefined(rules, *finding))
				if finding.Accepted == "" && slices.Contains(failing(failOn), finding.Severity) {
					step.Misses = append(step.Misses, result.Miss{
						Key: "findings", Expected: fmt.Sprintf("none of severity %s or above", failOn), Actual: finding.ID + ": " + finding.Message,
					})
				}
			}
		}
	}
}

// acceptance is the reason that the last rule to accept the finding gives. It is empty if none accepts it.
func acceptance(rules []checkconfig.Rule, finding result.Finding) (reason string) {
	names := analysis.Names(finding.ID)
	for _, rule := range rules {
		for _, finding.ID = range names {
			if by := slices.IndexFunc(rule.Accept, func(a checkconfig.Acceptance) bool { return a.Covers(finding) }); by >= 0 {
				reason = rule.Accept[by].Reason
			}
		}
	}
	return reason
}

// acceptanceOfRefined accepts a finding if the rules accept all that it refines.
func acceptanceOfRefined(rules []checkconfig.Rule, finding result.Finding) (reason string) {
	for _, id := range finding.Refines {
		if reason = acceptance(rules, result.Finding{ID: id, Objects: finding.Objects}); reason == "" {
			break
		}
	}
	return reason
}

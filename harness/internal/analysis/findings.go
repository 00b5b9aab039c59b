// Package analysis gives reality and findings. It is a set of pure functions of recorded
// evidence: it has no client, and knows no scenario, expectation or engine by name.
package analysis

import (
	"cmp"
	"slices"

	"github.com/seatrial/seatrial/harness/internal/analysis/evidence"
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/analysis/rules/apply"
	"github.com/seatrial/seatrial/harness/internal/analysis/rules/drift"
	"github.com/seatrial/seatrial/harness/internal/analysis/rules/hooks"
	"github.com/seatrial/seatrial/harness/internal/analysis/rules/pods"
	"github.com/seatrial/seatrial/harness/internal/analysis/rules/upgrade"
	"github.com/seatrial/seatrial/harness/internal/analysis/rules/waits"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// causeRules name what is wrong with a chart.
func causeRules() []rules.Rule {
	return slices.Concat(hooks.Rules(), waits.Rules(), pods.Rules(), apply.Rules(), upgrade.Rules(), drift.Rules(), []rules.Rule{waitsForSuspended()})
}

// verdictRules compare the claim with reality.
func verdictRules() []rules.Rule { return []rules.Rule{falseSuccess(), falseFailure(), unexplained()} }

// Rules lists every kind of finding.
func Rules() []rules.Rule { return slices.Concat(causeRules(), verdictRules()) }

// IDs lists the names of Rules.
func IDs() []string {
	var ids []string
	for _, rule := range Rules() {
		ids = append(ids, rule.ID)
	}
	return ids
}

// Findings is what a step shows, the gravest first.
func Findings(e evidence.Evidence) []result.Finding {
	findings, applicable := []result.Finding{}, Rules()
	if e.Action.IsEdit() {
		applicable = []rules.Rule{drift.PatchReverted()} // the step has watched nothing but its own write
	}
	for _, found := range runRules(e, applicable) {
		findings = append(findings, found.Finding)
	}
	gravity := []result.Severity{result.Error, result.Inconclusive, result.Warning, result.Info}
	slices.SortStableFunc(findings, func(a, b result.Finding) int {
		return cmp.Compare(slices.Index(gravity, a.Severity), slices.Index(gravity, b.Severity))
	})
	return findings
}

// inconclusive holds if the step's outcome is owed to seatrial's own surroundings.
func inconclusive(e evidence.Evidence) bool {
	return slices.ContainsFunc(causes(e), func(f rules.Finding) bool {
		return f.Severity == result.Inconclusive && (f.Blocks || e.Claim == result.Failed)
	})
}

func causes(e evidence.Evidence) []rules.Finding { return runRules(e, causeRules()) }

func runRules(e evidence.Evidence, applicable []rules.Rule) []rules.Finding {
	var all []rules.Finding
	for _, rule := range applicable {
		for _, found := range rule.Find(e) {
			if found = rule.Complete(found); found.Objects == nil {
				found.Objects = []timeline.Ref{}
			} else if object, known := slices.Concat(e.Manifest, e.Previous).Find(found.Objects[0]); known {
				found.Template = object.Template
			}
			found.Refines = rule.Refines
			all = append(all, found)
		}
	}
	return refine(all)
}

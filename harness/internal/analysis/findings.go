// Package analysis gives reality and findings. It is a set of pure functions of recorded
// evidence: it has no client, and knows no scenario, expectation or engine by name.
package analysis

import (
	"cmp"
	"slices"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/analysis/rules/apply"
	"github.com/seatrial/seatrial/harness/internal/analysis/rules/drift"
	"github.com/seatrial/seatrial/harness/internal/analysis/rules/handover"
	"github.com/seatrial/seatrial/harness/internal/analysis/rules/hooks"
	"github.com/seatrial/seatrial/harness/internal/analysis/rules/live"
	"github.com/seatrial/seatrial/harness/internal/analysis/rules/pods"
	"github.com/seatrial/seatrial/harness/internal/analysis/rules/upgrade"
	"github.com/seatrial/seatrial/harness/internal/analysis/rules/waits"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// causeRules name what is wrong with a chart.
func causeRules() []rules.Rule {
	return slices.Concat(hooks.Rules(), waits.Rules(), pods.Rules(), apply.Rules(), upgrade.Rules(), drift.Rules(),
		handover.Rules(), live.Rules(), []rules.Rule{waitsForSuspended()})
}

// verdictRules compare the claim with reality.
func verdictRules() []rules.Rule { return []rules.Rule{falseSuccess(), falseFailure(), unexplained()} }

// Rules lists every kind of finding.
func Rules() []rules.Rule {
	return slices.Concat(causeRules(), verdictRules(), []rules.Rule{notTested()})
}

// IDs lists the names of Rules.
func IDs() []string {
	var ids []string
	for _, rule := range Rules() {
		ids = append(ids, rule.ID)
	}
	return ids
}

// Findings is what a step shows, the gravest first.
func Findings(e facts.Step) []result.Finding {
	applicable := Rules()
	if e.Action.IsEdit() {
		applicable = []rules.Rule{drift.PatchReverted()} // the step has watched nothing but its own write
	}
	return gravestFirst(handover.Attribute(e, runRules(e, applicable)))
}

func gravestFirst(all []rules.Finding) []result.Finding {
	findings := []result.Finding{}
	for _, found := range all {
		findings = append(findings, found.Finding)
	}
	gravity := []result.Severity{result.Error, result.Inconclusive, result.Warning, result.Info}
	slices.SortStableFunc(findings, func(a, b result.Finding) int {
		return cmp.Compare(slices.Index(gravity, a.Severity), slices.Index(gravity, b.Severity))
	})
	return findings
}

// inconclusive holds if the step's outcome is owed to seatrial's own surroundings.
func inconclusive(e facts.Step) bool {
	return slices.ContainsFunc(causes(e), func(f rules.Finding) bool {
		return f.Severity == result.Inconclusive && (f.Blocks || e.Claim == result.Failed)
	})
}

func causes(e facts.Step) []rules.Finding { return runRules(e, causeRules()) }

func runRules(e facts.Step, applicable []rules.Rule) []rules.Finding {
	var all []rules.Finding
	for _, rule := range applicable {
		if rule.Find != nil {
			all = append(all, complete(rule, rule.Find(e), e, result.Observed)...)
		}
	}
	return refine(all)
}

// complete fills in what findings leave to their rule and to the manifest. Lines are left to the chart's source map.
func complete(rule rules.Rule, found []rules.Finding, e facts.Step, basis result.Basis) []rules.Finding {
	if len(found) == 0 {
		return nil
	}
	templates := templatesOf(e)
	for i, f := range found {
		f = rule.Complete(f)
		f.Refines, f.Basis = refines[rule.ID], basis
		if f.Objects == nil {
			f.Objects = []timeline.Ref{}
		} else if len(f.Objects) > 0 {
			f.Template = templates[f.Objects[0]]
		}
		if len(f.Locations) == 0 {
			for _, ref := range f.Objects {
				f = f.At(ref, "")
			}
		}
		for at, location := range f.Locations {
			f.Locations[at].File = templates[location.Object]
		}
		if f.Locations = slices.DeleteFunc(f.Locations, func(l result.Location) bool { return l.File == "" }); len(f.Locations) == 0 {
			f.Locations = nil
		}
		found[i] = f
	}
	return found
}

func templatesOf(e facts.Step) map[timeline.Ref]string {
	templates := map[timeline.Ref]string{}
	// Of several objects of one name, the first counts.
	for _, rendered := range []manifest.Manifest{e.Unrendered, e.Previous, e.Manifest} {
		for _, object := range slices.Backward(rendered) {
			templates[object.Ref] = object.Template
		}
	}
	return templates
}

// Package analysis gives reality and findings. It is a set of pure functions of recorded
// evidence: it has no client, and knows no scenario, expectation or engine by name.
package analysis

import (
	"slices"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/analysis/rules/drift"
	"github.com/seatrial/seatrial/harness/internal/analysis/rules/handover"
	"github.com/seatrial/seatrial/harness/internal/analysis/rules/upgrade"
	"github.com/seatrial/seatrial/harness/internal/causekey"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// Findings is what a step shows, the gravest first.
func Findings(e facts.Step) []result.Finding {
	if e.Action.IsEdit() { // the step has watched nothing but its own write
		return gravestFirst(handover.Attribute(e, runRules(e, []rules.Rule{drift.PatchReverted})))
	}
	if e.Retires {
		return gravestFirst(forOperator(e, observed(e)))
	}
	return gravestFirst(handover.Attribute(e, observed(e)))
}

func observed(e facts.Step) []rules.Finding {
	return withExcerpts(e, slices.Concat(causes(e), runRules(e, verdictRules())))
}

// withExcerpts shortens each log that a finding cites to the lines that matter. The timeline has the whole.
func withExcerpts(e facts.Step, all []rules.Finding) []rules.Finding {
	logs := map[string]timeline.Event{}
	for _, event := range facts.Having(e.History(), timeline.Logged) {
		logs[event.String()] = event
	}
	for i := range all {
		all[i].Evidence = slices.Clone(all[i].Evidence)
		for at, quoted := range all[i].Evidence {
			if event, isLog := logs[quoted]; isLog {
				event.Message = facts.Excerpt(event.Message)
				all[i].Evidence[at] = event.String()
			}
		}
	}
	return all
}

func gravestFirst(all []rules.Finding) []result.Finding {
	findings := lists.Map(all, func(f rules.Finding) result.Finding { return f.Finding })
	slices.SortStableFunc(findings, func(a, b result.Finding) int { return a.Severity.Compare(b.Severity) })
	return findings
}

func explains(f rules.Finding) bool { return f.Blocks || f.Severity == result.Error }

// inconclusive holds if the step's outcome is owed to seatrial's own surroundings.
func inconclusive(e facts.Step) bool {
	return slices.ContainsFunc(causes(e), func(f rules.Finding) bool {
		return f.Severity == result.Inconclusive && (f.Blocks || e.Claim == result.Failed)
	})
}

// causes is what all the rules but the verdicts find. They run once a step, so callers must not change what it returns.
func causes(e facts.Step) []rules.Finding {
	return facts.Conclusion(e, func() []rules.Finding { return runRules(e, append(rulesOf(folders()), waitsForSuspended)) })
}

func runRules(e facts.Step, applicable []rules.Rule) []rules.Finding {
	var all []rules.Finding
	for _, rule := range applicable {
		all = append(all, complete(rule, reported(rule.Find, e), e, result.Observed)...)
	}
	return mostExact(all)
}

// reported runs a rule's Find or Predict, if it has that.
func reported[S any](search func(S, rules.Report), step S) (found []rules.Finding) {
	if search != nil {
		search(step, func(more ...rules.Finding) { found = append(found, more...) })
	}
	return found
}

// complete fills in what findings leave to their rule and to the manifest. Lines are left to the chart's source map.
func complete(rule rules.Rule, found []rules.Finding, e facts.Step, basis result.Basis) []rules.Finding {
	if len(found) == 0 {
		return nil
	}
	templates := templatesOf(e)
	for i, f := range found {
		f = rule.Complete(f)
		f.Basis = basis
		if parent := rule.Parent; parent != "" {
			f.Refines = []string{parent}
		}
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
		if len(f.Locations) > 0 {
			if source, isRandom := e.RandomSource(f.Locations[0].Object, f.Locations[0].Field); isRandom && source.Template != "" {
				f.Cause = causekey.OfRandom(source.Template)
			}
		}
		for at, location := range f.Locations {
			f.Locations[at].File = templates[location.Object]
		}
		f.Locations = lists.Filter(f.Locations, func(l result.Location) bool { return l.File != "" })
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

// Predictions is what a step would show, the gravest first.
func Predictions(p facts.Prediction) []result.Finding {
	p.Step = facts.Of(p.Evidence)
	if p.Retires {
		return gravestFirst(forOperator(p.Step, predicted(p)))
	}
	return gravestFirst(predicted(p))
}

func predicted(p facts.Prediction) []rules.Finding {
	var all []rules.Finding
	for _, rule := range predictors() {
		all = append(all, complete(rule, reported(rule.Predict, p), p.Step, result.Predicted)...)
	}
	return handover.Attribute(p.Step, lists.Map(mostExact(all), func(f rules.Finding) rules.Finding { return upgrade.AsReinstall(p, f) }))
}

// StandInTests reports whether a step that ran stand-ins can bear out or refute a prediction.
// It cannot if that depends on a program, or is about an object for which a placeholder did a program's work.
func StandInTests(step result.Step, predicted result.Finding) bool {
	isEmulated := func(f result.Finding) bool {
		return f.Severity == result.Inconclusive && shareObject(f.Objects, predicted.Objects)
	}
	return !rulesByID()[predicted.ID].OfPrograms && !slices.ContainsFunc(step.Findings, isEmulated)
}

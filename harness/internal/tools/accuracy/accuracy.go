// Package accuracy is a regression test of lint on our own fixtures. It compares what lint predicts of the scenarios with what the
// real engines did, as their expectations record it. The rules were written with them at hand, so it says little of other charts.
package accuracy

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/analysis"
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/scenario"
)

// Share is a count of right answers among all.
type Share struct{ Right, All int }

func (s *Share) add(right bool) {
	if s.All++; right {
		s.Right++
	}
}

// Below reports whether it is the smaller share. One of nothing is below any.
func (s Share) Below(other Share) bool { return s.All == 0 || s.Right*other.All < other.Right*s.All }

func (s Share) String() string { return fmt.Sprintf("%d of %d", s.Right, s.All) }

// Tally counts faults and predictions. A fault is a finding of a scenario, however many engines and steps show it.
type Tally struct {
	rules map[string]rules.Rule
	// missedOn has every fault, and the engines for which it was not predicted.
	missedOn         map[string][]string
	errors, warnings Share
	// FalseErrors and Unconfirmed describe each prediction that counts against lint.
	FalseErrors, Unconfirmed []string
}

// New gives an empty tally.
func New() *Tally {
	t := &Tally{rules: map[string]rules.Rule{}, missedOn: map[string][]string{}}
	for _, rule := range analysis.Rules() {
		t.rules[rule.ID] = rule
	}
	return t
}

// Recall is the share of all faults that were predicted for every engine that shows them, even of those that only a cluster can show.
func (t *Tally) Recall() (recall Share) {
	for _, engines := range t.missedOn {
		recall.add(len(engines) == 0)
	}
	return recall
}

// Add counts one run. Lint names a cause only in the first step that could show it, so a later step may confirm it.
func (t *Tally) Add(linted result.Run, observed []scenario.Expectation) {
	var soFar []result.Finding
	for i, step := range linted.Steps {
		soFar = append(soFar, step.Findings...)
		want := observed[i]
		for _, id := range want.Findings {
			fault := linted.Scenario + ": " + id
			engines := t.missedOn[fault]
			if !slices.ContainsFunc(soFar, func(f result.Finding) bool { return f.Is(id) }) {
				engines = append(engines, linted.Engine)
			}
			t.missedOn[fault] = slices.Compact(engines)
		}
		if want.Claim != "" || want.Reality != "" || want.Findings != nil {
			where := fmt.Sprintf("%s on %s, step %d (%s)", linted.Scenario, linted.Engine, i+1, step.Action)
			for _, f := range step.Findings {
				t.addPrediction(where, f, observed[i:])
			}
		}
	}
}

// addPrediction takes what happened in its step and in the later ones.
func (t *Tally) addPrediction(where string, f result.Finding, observed []scenario.Expectation) {
	lists := func(want scenario.Expectation) bool {
		return slices.ContainsFunc(want.Findings, func(id string) bool { return analysis.SameCause(f.ID, id) })
	}
	confirmed := slices.ContainsFunc(observed, lists)
	switch rule := t.rules[f.ID]; f.Severity {
	case result.Error:
		confirmed = lists(observed[0]) && (!wentWell(observed[0]) || rule.Severity == result.Error || rule.Varies != "")
		t.errors.add(confirmed)
	case result.Warning:
		t.warnings.add(confirmed)
	default:
		return
	}
	switch described := fmt.Sprintf("%s: %s (%s) %s", where, f.ID, f.Severity, f.Objects); {
	case confirmed:
	case f.Severity == result.Error && wentWell(observed[0]):
		t.FalseErrors = append(t.FalseErrors, described)
	default:
		t.Unconfirmed = append(t.Unconfirmed, described)
	}
}

// wentWell holds unless the expectation says otherwise.
func wentWell(want scenario.Expectation) bool {
	return (want.Claim == "" || want.Claim == string(result.Succeeded)) && (want.Reality == "" || want.Reality == string(result.Healthy))
}

// String lists each disagreement, and then the counts.
func (t *Tally) String() string {
	var text strings.Builder
	for _, fault := range slices.Sorted(maps.Keys(t.missedOn)) {
		if engines := t.missedOn[fault]; len(engines) > 0 {
			fmt.Fprintf(&text, "missed: %s, on %s\n", fault, strings.Join(engines, ", "))
		}
	}
	for _, prediction := range t.Unconfirmed {
		fmt.Fprintf(&text, "unconfirmed: %s\n", prediction)
	}
	fmt.Fprintf(&text, "Regression test of lint on our own fixtures: %s faults predicted; %s errors and %s warnings confirmed.",
		t.Recall(), t.errors, t.warnings)
	return text.String()
}

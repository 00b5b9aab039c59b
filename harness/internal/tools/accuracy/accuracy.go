// Package accuracy compares what lint predicts of scenarios with what the real engines did, as the scenarios' expectations record it.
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

// ratio is a count of right answers among all.
type ratio struct{ right, all int }

func (r *ratio) add(right bool) {
	if r.all++; right {
		r.right++
	}
}

func (r ratio) String() string {
	if r.all == 0 {
		return ""
	}
	return fmt.Sprintf("%d of %d (%d%%)", r.right, r.all, 100*r.right/r.all)
}

// score is that of one finding, or of all.
type score struct{ recall, errors, warnings ratio }

// Tally counts predictions and faults. Each fault of each step counts once for each engine.
type Tally struct {
	byID  map[string]*score
	total score
	rules map[string]rules.Rule
	// FalseErrors, Unconfirmed and Missed describe each case that counts against lint.
	FalseErrors, Unconfirmed, Missed []string
}

// New gives an empty tally.
func New() *Tally {
	t := &Tally{byID: map[string]*score{}, rules: map[string]rules.Rule{}}
	for _, rule := range analysis.Rules() {
		if t.rules[rule.ID] = rule; rule.Predict != nil {
			t.byID[rule.ID] = new(score)
		}
	}
	return t
}

// Recall is the share of the faults that were predicted, of those whose rule can predict.
func (t *Tally) Recall() float64 { return float64(t.total.recall.right) / float64(t.total.recall.all) }

// Add counts one run. Lint names a cause only in the first step that could show it, so a later step may confirm it.
func (t *Tally) Add(linted result.Run, observed []scenario.Expectation) {
	for i, step := range linted.Steps {
		where := fmt.Sprintf("%s on %s, step %d (%s)", linted.Scenario, linted.Engine, i+1, step.Action)
		for _, id := range observed[i].Findings {
			if own := t.byID[id]; own != nil && step.Status == result.Linted {
				found := slices.ContainsFunc(linted.Steps[:i+1], func(s result.Step) bool {
					return slices.ContainsFunc(s.Findings, func(f result.Finding) bool { return analysis.SameCause(f.ID, id) })
				})
				own.recall.add(found)
				if t.total.recall.add(found); !found {
					t.Missed = append(t.Missed, where+": "+id)
				}
			}
		}
		if want := observed[i]; want.Claim != "" || want.Reality != "" || want.Findings != nil {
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
	own, described := t.byID[f.ID], fmt.Sprintf("%s: %s (%s): %s", where, f.ID, f.Severity, f.Message)
	if own == nil || f.Severity == result.Info {
		return
	}
	confirmed := slices.ContainsFunc(observed, lists)
	if f.Severity == result.Error {
		rule := t.rules[f.ID]
		confirmed = lists(observed[0]) && (!wentWell(observed[0]) || rule.Severity == result.Error || rule.Varies != "")
		own.errors.add(confirmed)
		t.total.errors.add(confirmed)
	} else {
		own.warnings.add(confirmed)
		t.total.warnings.add(confirmed)
	}
	switch {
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

// Markdown is a table by finding, and the list of the findings that lint does not try to predict.
func (t *Tally) Markdown() string {
	var text strings.Builder
	row := func(name string, s score) {
		fmt.Fprintf(&text, "| %s | %s | %s | %s |\n", name, s.recall, s.errors, s.warnings)
	}
	text.WriteString("| Finding | Recall | Precision of errors | Precision of warnings |\n|---|---|---|---|\n")
	row("**All**", t.total)
	var observedOnly []string
	for _, id := range slices.Sorted(maps.Keys(t.rules)) {
		if own := t.byID[id]; own != nil {
			row(fmt.Sprintf("[%s](findings.md#%[1]s)", id), *own)
		} else {
			observedOnly = append(observedOnly, "`"+id+"`")
		}
	}
	return text.String() + "\nOnly a cluster shows the other findings: " + strings.Join(observedOnly, ", ") + "."
}

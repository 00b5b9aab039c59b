package run

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/seatrial/seatrial/harness/internal/analysis"
	"github.com/seatrial/seatrial/harness/internal/chart/manifest"
	"github.com/seatrial/seatrial/harness/result"
)

var lowerCaseWord = regexp.MustCompile(`\b[a-z]+\b`)

// vocabulary holds the words that the rules are described in.
var vocabulary = sync.OnceValue(func() map[string]bool {
	words := map[string]bool{}
	for _, rule := range analysis.Rules() {
		for _, word := range lowerCaseWord.FindAllString(strings.Join([]string{rule.Cause, rule.Fix, rule.Engines, rule.Gravity()}, " "), -1) {
			words[word] = true
		}
	}
	return words
})

// Redacted is a copy of the run's result without Secrets' values. Call it before Save and Recording too,
// since it is what looks for such values among those that the charts were given.
func (r *Run) Redacted(raw result.Run) result.Run {
	r.learnAll()
	return r.secrets.RedactRun(raw, vocabulary())
}

func (r *Run) learnAll() {
	r.learnInputs()
	for _, value := range r.Plan.Secrets {
		r.secrets.LearnInput(value)
	}
	r.secrets.Keep(analysis.IDs()...)
	for _, objects := range append(slices.Clone(r.prerendered), r.appliedDuring, r.current) {
		for i := range objects {
			r.secrets.Keep(objects[i].Template)
		}
	}
}

// learnInputs takes every value that a Secret's template may read for a secret, unless the Secrets themselves are known.
func (r *Run) learnInputs() {
	learned := map[string]bool{}
	for i, step := range r.Plan.Steps {
		if step.Chart == nil || !manifest.Deploys(step.Action) {
			continue
		}
		key := step.Chart.Digest + step.Values.String()
		if learned[key] {
			continue
		}
		learned[key] = true
		rendered := i < len(r.prerendered) && r.prerendered[i] != nil || i < len(r.Steps) && r.Steps[i].Outcome.Claim == result.Succeeded
		for _, input := range step.SecretInputs() {
			if !rendered || input.IsCredential() || !input.IsWord() && r.secrets.Holds(input.Text) {
				r.secrets.LearnInput(input.Text)
			}
		}
	}
}

// Refuse notes what the chart renders, for a run that will not be prerendered or executed.
func (r *Run) Refuse(rendered manifest.Manifest) {
	r.prerendered = slices.Repeat([]manifest.Manifest{rendered}, len(r.Plan.Steps))
	r.LearnSecrets(rendered)
}

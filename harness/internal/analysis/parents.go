package analysis

import (
	"slices"
	"sync"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// causesByID has the rules that may be a kind of another, or hide one. The verdicts, which read what those found, are not among them.
var causesByID = sync.OnceValue(func() map[string]rules.Rule { return byID(rulesOf(folders())) })

// Parent is the ID of the finding that this one is a kind of. It is empty for most.
func Parent(id string) string { return causesByID()[id].Parent }

// accountsFor holds if the other finding is the exact one's parent, or a symptom of it.
func accountsFor(exact, other string) bool {
	rule := causesByID()[exact]
	return rule.Parent == other || slices.Contains(rule.Symptoms, other)
}

// SameCause reports whether two IDs may tell of one fault: they are equal, or one is the other's parent or symptom.
func SameCause(a, b string) bool { return a == b || accountsFor(a, b) || accountsFor(b, a) }

// mostExact drops each finding that another accounts for. The one that stays blocks whatever the dropped one did.
func mostExact(all []rules.Finding) []rules.Finding {
	positions := map[string][]int{}
	for i, f := range all {
		positions[f.ID] = append(positions[f.ID], i)
	}
	kept, hidden := slices.Clone(all), make([]bool, len(all))
	for i, exact := range all {
		rule := causesByID()[exact.ID]
		for _, id := range append([]string{rule.Parent}, rule.Symptoms...) {
			for _, j := range positions[id] {
				if hides(exact, all[j]) {
					hidden[j] = true
					kept[i].Blocks = kept[i].Blocks || all[j].Blocks
				}
			}
		}
	}
	var shown []rules.Finding
	for i, f := range kept {
		if !hidden[i] {
			shown = append(shown, f)
		}
	}
	return shown
}

// hides holds if the two are about the same object. Only an error hides a finding of another severity.
func hides(exact, other rules.Finding) bool {
	related := len(other.Objects) == 0 || shareObject(exact.Objects, other.Objects)
	return related && (exact.Severity == result.Error || exact.Severity == other.Severity)
}

func shareObject(some, others []timeline.Ref) bool {
	return slices.ContainsFunc(some, func(ref timeline.Ref) bool { return slices.Contains(others, ref) })
}

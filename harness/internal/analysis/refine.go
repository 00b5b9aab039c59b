package analysis

import (
	"slices"
	"sync"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func explains(f rules.Finding) bool { return f.Blocks || f.Severity == result.Error }

// refine lets exact findings replace the general ones that their rules name. It leaves in each one's Refines
// the findings that stood for it in this step: those that it replaced and the errors about its objects, else the other errors, else unexplained.
func refine(all []rules.Finding) []rules.Finding {
	isGeneral := func(f rules.Finding) bool { return len(f.Refines) == 0 }
	wasExplained := slices.ContainsFunc(all, func(f rules.Finding) bool { return isGeneral(f) && explains(f) })
	var generalErrors []string
	for _, f := range all {
		if isGeneral(f) && f.Severity == result.Error && !slices.Contains(generalErrors, f.ID) {
			generalErrors = append(generalErrors, f.ID)
		}
	}
	refined, replaced := slices.Clone(all), make([]bool, len(all))
	for i, exact := range all {
		if isGeneral(exact) {
			continue
		}
		f := &refined[i]
		if f.Refines = nil; !wasExplained && explains(exact) {
			f.Refines = []string{rules.Unexplained}
		}
		for j, general := range all {
			related := len(general.Objects) == 0 || slices.ContainsFunc(general.Objects, func(ref timeline.Ref) bool { return slices.Contains(exact.Objects, ref) })
			// A finding never hides a graver one.
			replaces := slices.Contains(exact.Refines, general.ID) && (exact.Severity == result.Error || exact.Severity == general.Severity)
			if i == j || !related || !replaces && (!isGeneral(general) || general.Severity != result.Error) {
				continue
			}
			if isGeneral(general) && !slices.Contains(f.Refines, general.ID) {
				f.Refines = append(f.Refines, general.ID)
			}
			if replaces {
				replaced[j], f.Blocks = true, f.Blocks || general.Blocks
			}
		}
		if len(f.Refines) == 0 && exact.Severity == result.Error {
			f.Refines = generalErrors
		}
	}
	var kept []rules.Finding
	for i, f := range refined {
		if !replaced[i] {
			kept = append(kept, f)
		}
	}
	return kept
}

var rulesByID = sync.OnceValue(func() map[string]rules.Rule {
	byID := map[string]rules.Rule{}
	for _, rule := range Rules() {
		byID[rule.ID] = rule
	}
	return byID
})

// Names lists the IDs by which a scenario or a config may name the findings of a rule: its own, and any former one.
func Names(id string) []string {
	if former := formerly[id]; former != "" {
		return []string{id, former}
	}
	return []string{id}
}

// SameCause reports whether two IDs are equal, or one rule makes the other more exact.
func SameCause(a, b string) bool {
	refines := func(exact, general string) bool {
		return general != rules.Unexplained && slices.Contains(refines[exact], general)
	}
	return a == b || refines(a, b) || refines(b, a)
}

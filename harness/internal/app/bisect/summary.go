package bisect

import (
	"fmt"
	"slices"
)

// Summary says what was found. Its last line is the verdict.
func (o Outcome) Summary() (lines []string) {
	before, after := o.Before.Engine, o.After.Engine
	if o.Verdict == DoesNotRepeat {
		before, after = "first try", "second try"
	}
	width := max(len(before), len(after)) + 1
	for _, d := range o.Differences {
		lines = append(lines, fmt.Sprintf("%s, %s: %s", d.Scenario, d.Action, d.Subject),
			fmt.Sprintf("  %-*s %s", width, before+":", d.Before), fmt.Sprintf("  %-*s %s", width, after+":", d.After))
	}
	if len(o.Untested) > 0 {
		lines = slices.Concat(lines, []string{"The change may be in a release that could not be run:"}, o.Untested)
	}
	if o.ChangesAgain {
		lines = append(lines, fmt.Sprintf("The result changes again later. To find where, bisect with --from %s.", after))
	}
	return append(lines, o.Sentence())
}

// Sentence is the verdict.
func (o Outcome) Sentence() string {
	before, after := o.Before.Engine, o.After.Engine
	switch o.Verdict {
	case EndsAgree:
		return fmt.Sprintf("%s and %s agree, so there is no change to look for. The releases between them were not tried.", before, after)
	case DoesNotRepeat:
		return fmt.Sprintf("The result of %s does not repeat, so no release can be named.", before)
	}
	return fmt.Sprintf("The result first changes at %s. The release tried before it is %s (%d tries).", after, before, o.Tries)
}

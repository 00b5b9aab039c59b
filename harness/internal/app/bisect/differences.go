package bisect

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// Difference is one thing in which two results of a step differ.
type Difference struct {
	Scenario      string
	Action        result.Action
	Subject       string
	Before, After string
}

// Differences compares what engines did, and leaves out their wording and their timing. Both lists hold the same scenarios, in the same order.
func Differences(before, after []result.Run) (all []Difference) {
	for i, run := range before {
		for at, a := range run.Steps {
			b := after[i].Steps[at]
			differ := func(subject string, describe func(result.Step) string) {
				if describe(a) != describe(b) {
					all = append(all, Difference{run.Scenario, a.Action, subject, describe(a), describe(b)})
				}
			}
			differ("the result", outcome)
			differ("findings", findings)
			// An object that only one side has is named after the run, or at random.
			for _, ref := range a.Rendered {
				if slices.Contains(b.Rendered, ref) {
					differ(string(ref), func(step result.Step) string { return fate(step, ref) })
				}
			}
		}
	}
	return all
}

func outcome(step result.Step) string {
	if step.Status != result.Judged {
		return string(step.Status)
	}
	return strings.Trim(string(step.Claim)+", "+string(step.Reality), ", ")
}

func findings(step result.Step) string {
	grave := lists.Filter(step.Findings, func(f result.Finding) bool { return f.Severity != result.Info })
	ids := lists.Map(grave, func(f result.Finding) string { return f.ID })
	slices.Sort(ids)
	return cmp.Or(strings.Join(slices.Compact(ids), ", "), "none")
}

func fate(step result.Step, ref timeline.Ref) string {
	switch created, present := step.Timeline.Has(ref, timeline.Created), slices.Contains(step.Present, ref); {
	case created && present:
		return "created, and still there"
	case created:
		return "created, then deleted"
	case present:
		return "still there"
	}
	return "not there"
}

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

package bisect

import (
	"cmp"
	"slices"
	"strings"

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
	var ids []string
	for _, finding := range step.Findings {
		if finding.Severity != result.Info {
			ids = append(ids, finding.ID)
		}
	}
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

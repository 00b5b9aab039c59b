package hooks

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// endWithTheHook lists the findings whose advice on hooks a Job does not need once it is a plain one.
var endWithTheHook = []string{
	hookNeedsLaterResource.ID, hookNeedsLaterService.ID, needsDeletedObject.ID, needsMissingObject.ID, installHookReran.ID,
	hookOutOfTurn.ID, jobDeletedByTTL.ID, "init-forbidden", "container-forbidden", "missing-key", "object-left-behind",
}

// Reconcile leaves each Job one line of advice, across all the engines and steps of a scenario.
// Where one finding needs a hook to become a plain Job, no other may mend it as a hook.
func Reconcile(report *result.Report) {
	type job struct {
		scenario string
		ref      timeline.Ref
	}
	madePlainBy := map[job]string{}
	for scenario, f := range findingsOf(report) {
		for _, ref := range f.Objects {
			if key := (job{scenario, ref}); f.Counts() && madePlainBy[key] == "" && strings.HasPrefix(f.Fix, rules.MakePlain(ref)) {
				madePlainBy[key] = f.ID
			}
		}
	}
	for scenario, f := range findingsOf(report) {
		if len(f.Objects) == 0 || !slices.Contains(endWithTheHook, f.ID) || !strings.Contains(f.Fix, "hook") {
			continue
		}
		ref := f.Objects[0]
		if by := madePlainBy[job{scenario, ref}]; by != "" && !strings.HasPrefix(f.Fix, rules.MakePlain(ref)) {
			f.Fix = fmt.Sprintf("%s, as the fix for %s says. That also ends this fault for the Job.", rules.MakePlain(ref), by)
		}
	}
}

// findingsOf gives each finding with the name of its scenario.
func findingsOf(report *result.Report) iter.Seq2[string, *result.Finding] {
	return func(yield func(string, *result.Finding) bool) {
		for _, run := range report.Runs {
			for _, step := range run.Steps {
				for i := range step.Findings {
					if !yield(run.Scenario, &step.Findings[i]) {
						return
					}
				}
			}
		}
	}
}

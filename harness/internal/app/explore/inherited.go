package explore

import (
	"fmt"
	"slices"

	"github.com/seatrial/seatrial/harness/internal/app/lint"
	"github.com/seatrial/seatrial/harness/internal/input/request"
	"github.com/seatrial/seatrial/harness/internal/input/trial"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/result"
)

// inheritance has the findings that the target branch shows for some values.
type inheritance map[string]bool

// inheritedKey leaves out numbers, since lines and versions move while a fault stays.
func inheritedKey(f result.Finding) string {
	return fmt.Sprintln(f.ID, f.Template, f.Objects, numbers.ReplaceAllString(f.Message, ""))
}

func (old inheritance) has(f result.Finding) bool {
	return f.Severity != result.Inconclusive && old[inheritedKey(f)]
}

// inheritanceOf is empty without --changed, and for a chart that is new.
func inheritanceOf(prepared *request.Prepared, t request.Trial, changes set) (inheritance, error) {
	then, err := prepared.Baseline(t)
	if err == nil && then != nil && len(changes) > 0 {
		if then, err = then.Vary(then.Trials[0], changes.variation()); err != nil {
			return nil, nil //nolint:nilerr // these flags do not fit the earlier values, so they show nothing there
		}
	}
	if err != nil || then == nil {
		return nil, err
	}
	old := inheritance{}
	for _, f := range findingsOf(lint.Run(then.Trials[0].Trial, then.Options, then.Cluster)) {
		old[inheritedKey(f)] = true
	}
	return old, nil
}

// markInherited keeps what the runs' own values show on the target branch too from failing them.
func markInherited(prepared *request.Prepared, found *result.Report) error {
	for i, t := range trial.Share(prepared.Options, prepared.Trials) {
		run := &found.Runs[i]
		if !slices.ContainsFunc(findingsOf(*run), result.Finding.Counts) {
			continue
		}
		fresh, isUpgrade := lists.First(prepared.Trials, func(other request.Trial) bool {
			return other.Script.Name == t.Script.FreshName && other.Choice.Listed == t.Choice.Listed
		})
		if !isUpgrade {
			fresh = t
		}
		old, err := inheritanceOf(prepared, fresh, nil)
		if err != nil {
			return err
		}
		for at := range run.Steps {
			step := &run.Steps[at]
			for n, f := range step.Findings {
				step.Findings[n].Earlier = f.Earlier || old.has(f)
			}
			step.Misses = t.MissesOf(*step)
		}
	}
	return nil
}

// Package plan tells what a change would do to releases that are deployed. It lints the change alone, and for the one who deploys it.
package plan

import (
	"context"

	"github.com/seatrial/seatrial/harness/internal/app/lint"
	"github.com/seatrial/seatrial/harness/internal/input/request"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/result"
)

// Report plans the change of each trial of a request that Plans.
func Report(ctx context.Context, prepared *request.Prepared) (*result.Report, error) {
	found, err := lint.Report(ctx, prepared, nil)
	if err != nil {
		return nil, err
	}
	found.Kind = result.PlanReport
	for i := range found.Runs {
		run := &found.Runs[i]
		last := run.Steps[len(run.Steps)-1]
		// The steps that lead up to the change are taken for granted, unless one has gone wrong.
		run.Steps = append(lists.Filter(run.Steps[:len(run.Steps)-1], func(step result.Step) bool { return len(step.Findings) > 0 }), last)
		run.Rerun = ""
	}
	lint.NameSwitches(ctx, prepared, found)
	return found, context.Cause(ctx)
}

package explore

import (
	"context"
	"slices"

	"github.com/seatrial/seatrial/harness/internal/input/request"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/result"
)

// Advise says which values to give, in each finding that is only the chart's own guard. The report is lint.Report's of the request.
func Advise(ctx context.Context, prepared *request.Prepared, found *result.Report) error {
	for _, starts := range startsOf(prepared, found) {
		starts = lists.Filter(starts, func(from *start) bool { return refusalOf(from.runs[0]) != nil })
		if len(starts) == 0 {
			continue
		}
		s, err := newSearch(ctx, prepared, starts, nil)
		if err != nil {
			return err
		}
		for _, from := range starts {
			if failure := s.probe(from.trials[0], nil).stop; failure != nil && failure.isGuard && s.settle(from) {
				s.advise(from)
			}
		}
	}
	return context.Cause(ctx)
}

// refusalOf is the error for a chart that does not render in a run's install, or nil.
func refusalOf(run *result.Run) *result.Finding {
	step, _ := lists.First(run.Steps, func(step result.Step) bool { return step.Action == result.Install })
	if at := slices.IndexFunc(step.Findings, func(f result.Finding) bool { return len(f.Objects) == 0 && f.Severity == result.Error }); at >= 0 {
		return &step.Findings[at]
	}
	return nil
}

// advise is for a start that a guard stops, and that has its fixes.
func (s *search) advise(from *start) {
	fix := "the chart itself asks for other values. It renders with these, for example: " + s.trigger(from, 0, from.fixes).Flags
	for _, run := range from.runs {
		if f := refusalOf(run); f != nil {
			f.Fix = fix
		}
	}
}

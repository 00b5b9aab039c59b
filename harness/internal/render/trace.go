package render

import (
	"errors"
	"iter"
	"slices"

	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/internal/render/interpret"
)

// Trace is what the templates did in one rendering.
type Trace struct {
	// Err is that of the schema or of a template. Output that is no YAML shows only in Draw.
	Err error
	// Failure is set if a template failed as it ran.
	Failure *interpret.Failure
	// Digest is equal, within one process, for renderings whose objects have the same text.
	Digest uint64

	runs []*fileRun
}

// Trace is that of Draw(0). It also checks the schema, and has the arms even of values that break it.
func (r Renderer) Trace() Trace {
	r.Cluster.Cache = r.Cluster.Cache.orNew()
	trace := r.output(0).trace()
	if err := r.CheckSchema(); err != nil {
		trace.Err, trace.Failure = err, nil
	}
	return trace
}

func (out *output) trace() Trace {
	trace := Trace{Err: out.err, Digest: out.digest, runs: out.runs}
	if out.err != nil && len(out.runs) > 0 {
		trace.Failure = out.runs[len(out.runs)-1].Failure
	}
	return trace
}

// IsGuard reports whether the chart itself refused the values, by required, by fail or by its schema. Any other error is a fault.
func (t Trace) IsGuard() bool {
	_, breaksSchema := errors.AsType[*chart.BrokenValues](t.Err)
	return breaksSchema || t.Failure != nil && t.Failure.Guard
}

// ArmsOf gives those that were taken, up to a failure. One may come more than once.
func ArmsOf(traces ...Trace) iter.Seq[interpret.Arm] {
	return func(yield func(interpret.Arm) bool) {
		seen := map[*fileRun]bool{} // renderings share most of their runs
		for _, trace := range traces {
			for _, run := range trace.runs {
				if !seen[run] && slices.ContainsFunc(run.Arms, func(arm interpret.Arm) bool { return !yield(arm) }) {
					return
				}
				seen[run] = true
			}
		}
	}
}

// Branches lists those of the chart, and of the subcharts that the values turn on.
func (r Renderer) Branches() (all []interpret.Branch, _ error) {
	m, err := r.merged()
	if err != nil {
		return nil, err
	}
	for _, file := range m.program().Files() {
		all = append(all, file.Branches()...)
	}
	return all, nil
}

// Package facts turns what was rendered or observed in a step into typed values, which are all that the rules read.
// It is the only package that parses a message of an engine, of Kubernetes or of a program.
package facts

import (
	"slices"

	"github.com/seatrial/seatrial/harness/internal/engine/lifecycle"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/timeline"
)

// Step is the facts of one step at one moment. Each is derived from the evidence when it is first asked for, and only once.
// Copies share what has been derived, so changed evidence needs a new Step. It is not safe for concurrent use.
type Step struct {
	Evidence
	derived map[string]any
}

// Of gives the facts of the evidence.
func Of(e Evidence) Step {
	return Step{Evidence: e, derived: map[string]any{}}
}

// once builds the fact of that name, unless it is known. No two facts share a name. Its callers must not change what it returns.
func once[T any](s Step, name string, build func() T) T {
	fact, known := s.derived[name]
	if !known {
		fact = build()
		s.derived[name] = fact
	}
	return fact.(T)
}

// Conclusion keeps what the analysis concludes from a step, so that its rules run once. A rule has no use for it: it asks for a fact.
func Conclusion[T any](s Step, conclude func() T) T { return once(s, "conclusion", conclude) }

// Where lists the objects of the manifest that pass the test.
func (e Step) Where(keep func(manifest.Object) bool) manifest.Manifest {
	return lists.Filter(e.Manifest, keep)
}

// Ordinary lists the objects of the release itself.
func (e Step) Ordinary() manifest.Manifest { return e.Where(e.Order.IsOrdinary) }

// HooksIn lists the hooks that this step's action runs in a phase.
func (e Step) HooksIn(phase lifecycle.Phase) manifest.Manifest {
	return e.Where(func(o manifest.Object) bool { return e.Order.IsHook(o) && e.Order.Runs(o, e.Action, phase) })
}

// PendingHooks lists the Jobs and Pods that the engine created as hooks in this step, and that have not ended.
func (e Step) PendingHooks() manifest.Manifest { return e.Where(e.isPendingHook) }

func (e Step) isPendingHook(o manifest.Object) bool {
	return e.IsHookJob(o) && len(e.EventsOf(o.Ref, timeline.Created)) > 0 && Ending(e.Events, o.Ref) == ""
}

// StaysUnready reports whether the workload is unready by design.
func (e Step) StaysUnready(workload timeline.Ref) bool {
	return slices.ContainsFunc(e.Unready, func(pattern timeline.Ref) bool { return pattern.Matches(workload) })
}

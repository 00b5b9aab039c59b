package analysis

import (
	"slices"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
)

// hopeless holds if no sound chart would look like this: Kubernetes itself refuses to start something,
// and nothing is at work that could cure that.
// It is what the default patience asks beyond a given one, since a false alarm costs more than a slow verdict.
func hopeless(e facts.Step, blockers []rules.Finding) bool {
	if e.ExternalWriters || slices.ContainsFunc(e.Live, func(o state.Object) bool { return isAtWork(o, blockers) }) {
		return false
	}
	return slices.ContainsFunc(blockers, func(f rules.Finding) bool { return !mayBeCured(e, f) })
}

// isAtWork trusts every program that has started. One that crashes, retries or fails its probe may yet do something else.
func isAtWork(o state.Object, blockers []rules.Finding) bool {
	switch {
	case o.Pod == nil:
		return o.Awaits == state.Volume
	case o.Pod.Ending != "":
		return false
	case o.Terminating:
		return true
	case o.Pod.Ready:
		return o.Pod.RunsOnce
	}
	isRefused := slices.ContainsFunc(blockers, func(f rules.Finding) bool {
		return f.CuredBy != rules.Time && slices.Index(f.Objects, o.Subject()) == 0
	})
	return !isRefused || slices.ContainsFunc(o.Pod.Containers, func(c state.Container) bool {
		if c.Running {
			return !c.Ready || c.Init || o.Pod.RunsOnce
		}
		hasRun := c.Exit != nil && !c.Exit.FailedToStart()
		return hasRun && (c.Exit.Code != 0 || !c.Init && !o.Pod.RunsOnce)
	})
}

func mayBeCured(e facts.Step, f rules.Finding) bool {
	has := func(test func(state.Object) bool) bool { return slices.ContainsFunc(e.Live, test) }
	// The operator of a custom resource may run anywhere.
	unseenProgram := has(func(o state.Object) bool { return o.Custom || o.Ref.Kind() == "CronJob" })
	// A database with no probe is ready long before it has done its work.
	programRuns := slices.ContainsFunc(e.Live.LivePods(), func(pod state.Object) bool { return pod.Pod.Runs() })
	switch f.CuredBy {
	case rules.ChartChange:
		return false
	case rules.APIWrite:
		return unseenProgram || programRuns && has(func(o state.Object) bool { return facts.IsBinding(o.Ref) })
	case rules.OtherProgram:
		return unseenProgram || programRuns
	default:
		return true
	}
}

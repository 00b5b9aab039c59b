package analysis

import (
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/analysis/evidence"
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/analysis/state"
	"github.com/seatrial/seatrial/harness/timeline"
)

// hopeless holds if more time cannot cure some blocker: nothing is at work, and nothing else is there that could cure it.
// It is what the default patience asks beyond a given one, since a false alarm costs more than a slow verdict.
func hopeless(e evidence.Evidence, blockers []rules.Finding) bool {
	if e.ExternalWriters || slices.ContainsFunc(e.Live, func(o state.Object) bool { return isAtWork(e, o, blockers) }) {
		return false
	}
	return slices.ContainsFunc(blockers, func(f rules.Finding) bool { return !mayBeCured(e, f) })
}

func isAtWork(e evidence.Evidence, o state.Object, blockers []rules.Finding) bool {
	switch {
	case o.Pod == nil:
		return o.Awaits == state.Volume
	case o.Pod.Ending != "":
		return false
	case o.Terminating:
		return true
	}
	inVain := slices.ContainsFunc(blockers, func(f rules.Finding) bool { return f.InVain && slices.Index(f.Objects, o.Subject()) == 0 })
	return slices.ContainsFunc(o.Pod.Containers, func(c state.Container) bool {
		if c.Running {
			return !inVain && (!c.Ready || c.Init || o.Pod.RunsOnce)
		}
		failed := c.Exit != nil && (c.Exit.Code != 0 || !c.Init && !o.Pod.RunsOnce)
		return failed && !keepsFailing(e, o.Ref, c)
	})
}

// keepsFailing holds after three tries, the last of which began well after the latest progress. An earlier one may have lacked what has come since.
func keepsFailing(e evidence.Evidence, pod timeline.Ref, c state.Container) bool {
	restarts := e.ContainerEvents(pod, c.Name, timeline.Restarted)
	return c.Exit.Attempt >= 2 && len(restarts) > 0 && restarts[len(restarts)-1].Seconds >= lastProgress(e)+evidence.Settle
}

func mayBeCured(e evidence.Evidence, f rules.Finding) bool {
	has := func(test func(state.Object) bool) bool { return slices.ContainsFunc(e.Live, test) }
	// The operator of a custom resource may run anywhere.
	unseenProgram := has(func(o state.Object) bool { return o.Custom || o.Ref.Kind() == "CronJob" })
	switch f.CuredBy {
	case rules.ChartChange:
		return false
	case rules.APIWrite:
		return unseenProgram || otherProgramRuns(e, f) && has(func(o state.Object) bool { return strings.HasSuffix(o.Ref.Kind(), "RoleBinding") })
	case rules.OtherProgram:
		return unseenProgram || otherProgramRuns(e, f)
	default:
		return true
	}
}

// otherProgramRuns looks for a ready container, since a database with no probe is ready long before it answers.
// The earlier pods of a Deployment that is rolling out do nothing for the new one.
func otherProgramRuns(e evidence.Evidence, f rules.Finding) bool {
	return slices.ContainsFunc(e.Live.LivePods(), func(pod state.Object) bool {
		isPredecessor := pod.Pod.Ready && pod.Subject().Kind() == "Deployment" && slices.Index(f.Objects, pod.Subject()) == 0
		return !isPredecessor && slices.ContainsFunc(pod.Pod.Containers, func(c state.Container) bool { return c.Running && c.Ready })
	})
}

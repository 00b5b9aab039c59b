package facts

import (
	"slices"

	"github.com/seatrial/seatrial/harness/internal/engine/lifecycle"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// Control is what became of a chart's pods under an engine that runs post hooks without waiting for them.
type Control string

// What a control run can show. The zero value is that there was none, or that it showed nothing.
const (
	HookCures       Control = "hook-cures"
	HookIsUnrelated Control = "hook-is-unrelated"
)

// SuspectedDeadlock lists the post hooks that never ran, and the running but unready workloads that the engine waits for.
func (e Step) SuspectedDeadlock() (hooks manifest.Manifest, workloads []timeline.Ref) {
	if !e.Deploys() || e.Claim == result.Succeeded || e.Control == HookIsUnrelated {
		return nil, nil
	}
	for _, pod := range e.UnreadyPods() {
		workload, inChart := e.Rendered(pod.Subject())
		_, wrongPort := e.ProbeOfWrongPort(pod)
		// A wrong port explains the pod, unless a control run has shown that a hook opens that port.
		isExplained := wrongPort && e.Control != HookCures
		if inChart && !pod.Pod.RunsOnce && !isExplained && e.HistoryOf(pod.Ref).Has(pod.Ref, timeline.Started) {
			workloads = append(workloads, workload.Ref)
		}
	}
	if len(workloads) == 0 {
		return nil, nil
	}
	for _, hook := range e.HooksIn(lifecycle.Post) {
		if manifest.RunsToEnd(hook.Ref) && !e.Events.Has(hook.Ref, timeline.Created) {
			hooks = append(hooks, hook)
		}
	}
	slices.Sort(workloads)
	return hooks, slices.Compact(workloads)
}

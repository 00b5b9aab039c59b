package facts

import (
	"slices"
	"strings"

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

// ProbeFailures lists the kubelet's warnings about a pod's probes.
func (e Step) ProbeFailures(pod timeline.Ref) timeline.Timeline {
	return e.History().Where(func(event timeline.Event) bool {
		return event.Object == pod && event.Verb == timeline.Warned && event.Reason == "Unhealthy"
	})
}

// WrongPort finds a probe that was refused on a port that its container does not declare.
func WrongPort(workload manifest.Object, failures timeline.Timeline) (manifest.Probe, bool) {
	for _, probe := range workload.Probes {
		refused := func(event timeline.Event) bool {
			return event.Container == probe.Container && strings.HasPrefix(event.Message, probe.Type) && strings.Contains(event.Message, "connection refused")
		}
		if len(probe.Declared) > 0 && slices.ContainsFunc(failures, refused) {
			return probe, true
		}
	}
	return manifest.Probe{}, false
}

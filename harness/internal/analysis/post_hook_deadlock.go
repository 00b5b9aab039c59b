package analysis

import (
	"slices"

	"github.com/seatrial/seatrial/harness/internal/chart/manifest"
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

func postHookDeadlock() Rule {
	return Rule{
		ID: "post-hook-deadlock", Severity: result.Error,
		Varies:  "a warning until a helm3+nowait run of the same chart has ended healthy after the hook, since a wrong probe looks the same",
		Cause:   "Pods become ready only after a post hook has run, and the engine runs post hooks only after the pods are ready.",
		Engines: "Every engine that waits: Helm with --wait, Flux and Argo CD.",
		Fix:     "make the hook a plain Job that waits for the application, named after a hash of its inputs.",
		find: func(e Evidence) []finding {
			hooks, workloads := e.suspectedDeadlock()
			if len(hooks) == 0 {
				return nil
			}
			f := about(slices.Concat(hooks.Refs(), workloads)...).blocking().
				citing(having(e.Events.About(workloads...), timeline.Warned, timeline.Logged)).
				say("%s is a %s hook and never ran: the engine first waits for %s to be ready.", at(hooks[0]), hookOf(hooks[0]), list(workloads))
			if e.Control == HookCures {
				return []finding{f.say("With no wait, the hook ran and the pods then became ready: each waits for the other.")}
			}
			return []finding{f.as(result.Warning).say("If the pods need that hook, each waits for the other. A run on helm3+nowait would tell.")}
		},
	}
}

// suspectedDeadlock lists the post hooks that never ran, and the running but unready workloads that the engine waits for.
func (e Evidence) suspectedDeadlock() (hooks manifest.Manifest, workloads []timeline.Ref) {
	if !e.deploys() || e.Claim == result.Succeeded || e.Control == HookIsUnrelated {
		return nil, nil
	}
	for _, pod := range e.unreadyPods() {
		workload, inChart := e.Manifest.Find(pod.Subject())
		if inChart && !pod.Pod.RunsOnce && e.history().Has(pod.Ref, timeline.Started) && !e.probesWrongPort(workload, pod.Ref) {
			workloads = append(workloads, workload.Ref)
		}
	}
	if len(workloads) == 0 {
		return nil, nil
	}
	for _, hook := range e.hooksIn(manifest.Post) {
		if manifest.RunsToEnd(hook.Ref) && !e.Events.Has(hook.Ref, timeline.Created) {
			hooks = append(hooks, hook)
		}
	}
	slices.Sort(workloads)
	return hooks, slices.Compact(workloads)
}

// Corroborate says what a finished step of an engine that does not wait shows about a deadlock in the same step of others.
func Corroborate(control Evidence) Control {
	firstStart := len(control.Events)
	for _, hook := range control.hooksIn(manifest.Post) {
		if !manifest.RunsToEnd(hook.Ref) {
			continue
		}
		started := control.Events.Index(hook.Ref, timeline.Created)
		if started < 0 || ending(control.Events, hook.Ref) != timeline.Completed {
			return ""
		}
		firstStart = min(firstStart, started)
	}
	if firstStart == len(control.Events) {
		return ""
	}
	readyAfter := having(control.Events[firstStart:], timeline.Ready)
	if Reality(control) == result.Healthy && len(readyAfter) > 0 {
		return HookCures
	}
	return HookIsUnrelated
}

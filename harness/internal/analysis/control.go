package analysis

import (
	"github.com/seatrial/seatrial/harness/internal/engine/lifecycle"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// NeedsControl reports whether a run that does not wait would tell more about a step.
func NeedsControl(e facts.Step) bool {
	hooks, _ := e.SuspectedDeadlock()
	return len(hooks) > 0 && e.Claim != ""
}

// Corroborate says what a finished step of an engine that does not wait shows about a deadlock in the same step of others.
func Corroborate(control facts.Step) facts.Control {
	firstStart := len(control.Events)
	for _, hook := range control.HooksIn(lifecycle.Post) {
		if !manifest.RunsToEnd(hook.Ref) {
			continue
		}
		started := control.Events.Index(hook.Ref, timeline.Created)
		if started < 0 || facts.Ending(control.Events, hook.Ref) != timeline.Completed {
			return ""
		}
		firstStart = min(firstStart, started)
	}
	if firstStart == len(control.Events) {
		return ""
	}
	readyAfter := facts.Having(control.Events[firstStart:], timeline.Ready)
	if Reality(control) == result.Healthy && len(readyAfter) > 0 {
		return facts.HookCures
	}
	return facts.HookIsUnrelated
}

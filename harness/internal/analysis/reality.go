package analysis

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/chart/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// Settle is how many seconds a release must be well, with nothing starting or restarting, to count as healthy.
const Settle = 5

// ailment is a reason why a release is not healthy now.
type ailment struct {
	object  timeline.Ref
	problem string
	// final marks one that waiting cannot cure.
	final bool
}

func (a ailment) String() string { return string(a.object) + " " + a.problem }

// Reality is the state of the release after the engine's claim. It is empty while it is too early to say, and for an edit.
func Reality(e Evidence) result.Reality {
	if e.Action.IsEdit() {
		return ""
	}
	ailments := e.ailments()
	well := len(ailments) == 0
	switch {
	case well && e.settled(), e.HealthyAt > 0:
		return result.Healthy
	case slices.ContainsFunc(ailments, func(a ailment) bool { return a.final }):
		return result.Unhealthy
	case e.Claim == result.Stuck && (!well || e.Now-e.Claimed > 2*Settle):
		return result.Unhealthy // its time has run out already
	case e.Now-e.Claimed >= e.Timeout+Settle, !well && (e.Now-e.Claimed >= e.Timeout || e.outOfPatience() || e.outOfRoom()):
		return result.Unhealthy
	}
	return ""
}

func (e Evidence) settled() bool {
	return e.Action == result.Uninstall || e.Now-e.lastDisturbance() >= Settle
}

// healthy is for cause rules, which must not call Reality: that asks them whether anything blocks.
func (e Evidence) healthy() bool { return len(e.ailments()) == 0 && e.settled() }

func (e Evidence) ok() bool { return e.answered() && !e.refused() && e.healthy() }

// Recheck is the second look at a release that was healthy. It is nil if there was none.
func Recheck(e Evidence) *result.Recheck {
	if e.HealthyAt == 0 {
		return nil
	}
	recheck := &result.Recheck{After: math.Round(e.Now - e.HealthyAt), Reality: result.Unhealthy}
	if e.healthy() {
		recheck.Reality = result.Healthy
	}
	for _, event := range e.history() {
		_, ofRelease := e.Manifest.Find(event.Subject())
		if ofRelease && (event.Verb == timeline.Restarted || strings.HasSuffix(event.Reason, "BackOff")) {
			recheck.BackOffAgo = new(math.Round(e.Now - event.Seconds))
		}
	}
	return recheck
}

func (e Evidence) ailments() []ailment {
	if e.Action == result.Uninstall {
		return e.remains()
	}
	if len(e.Manifest) == 0 && e.Claim == result.Failed && e.Action == result.Install {
		return []ailment{{"Release/chart", "was never rendered", true}}
	}
	var found []ailment
	history := e.history()
	for _, object := range e.Manifest {
		switch {
		case e.Order.IsOrdinary(object):
			found = append(found, e.ordinaryAilments(object, history)...)
		case manifest.RunsToEnd(object.Ref) && e.Events.Has(object.Ref, timeline.Created):
			found = append(found, e.endingAilments(object.Ref, e.Events)...)
		}
	}
	return found
}

func (e Evidence) ordinaryAilments(object manifest.Object, history timeline.Timeline) []ailment {
	ref := object.Ref
	live, exists := e.Live.Find(ref)
	switch {
	case ref.Kind() == "Job" && history.Has(ref, timeline.Created), live.Pod != nil && live.Pod.RunsOnce:
		return e.endingAilments(ref, history)
	case !exists && history.Has(ref, timeline.Created):
		return []ailment{{ref, "has been deleted", true}}
	case !exists:
		return []ailment{{ref, "was never created", true}}
	case e.staysUnready(ref):
		return nil
	case live.Workload != nil && !live.Workload.IsReady():
		return []ailment{{object: ref, problem: fmt.Sprintf("has %d of %d pods ready", live.Workload.Ready, live.Workload.Desired)}}
	case live.Pod != nil && !live.Pod.Ready:
		return []ailment{{object: ref, problem: "is not ready"}}
	}
	for _, pod := range e.Live.LivePods() {
		for _, container := range pod.Pod.Containers {
			if pod.Owner == ref && manifest.IsWorkload(ref) && strings.HasSuffix(container.Blocked, "BackOff") {
				return []ailment{{object: ref, problem: "has a container in " + container.Blocked}}
			}
		}
	}
	return nil
}

func (e Evidence) endingAilments(ref timeline.Ref, events timeline.Timeline) []ailment {
	switch ending(events, ref) {
	case timeline.Completed:
		return nil
	case timeline.Failed:
		return []ailment{{ref, "has failed", true}}
	}
	if !e.Live.Has(ref) {
		return []ailment{{ref, "was deleted before it ended", true}}
	}
	return []ailment{{object: ref, problem: "has not ended"}}
}

// remains lists the workloads that an uninstall should have removed and that still stand.
func (e Evidence) remains() []ailment {
	var found []ailment
	for _, object := range e.ordinary() {
		if live, exists := e.Live.Find(object.Ref); exists && live.Workload != nil && !object.Keep {
			found = append(found, ailment{object.Ref, "is still there", !live.Terminating})
		}
	}
	return found
}

// lastDisturbance is the latest moment at which something of the release came, went, or changed its state.
func (e Evidence) lastDisturbance() float64 {
	last := e.Began
	for _, event := range e.Events {
		switch event.Verb {
		case timeline.Warned, timeline.Logged, timeline.Claimed, timeline.Deleted:
		default:
			if subject := event.Subject(); (manifest.IsWorkload(subject) || manifest.RunsToEnd(subject)) && !e.staysUnready(subject) {
				last = max(last, event.Seconds)
			}
		}
	}
	return last
}

// Awaited says in a few words what a step is waiting for. It quotes nothing of the cluster's.
func Awaited(e Evidence) string {
	ailments := e.ailments()
	// What has not been created is waiting for what has.
	if at := slices.IndexFunc(ailments, func(a ailment) bool { return !a.final }); at >= 0 {
		return ailments[at].String()
	}
	if e.Claim == "" && e.Action.ByEngine() {
		return "waiting for the engine"
	}
	return "watching"
}

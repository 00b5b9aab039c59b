package analysis

import (
	"fmt"
	"slices"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// Stuck says on what ground a step that the engine is still working on may be ended. It is empty if on none.
func Stuck(e facts.Step) result.StuckBy {
	switch {
	case proved(e), outOfRoom(e):
		return result.Proved
	case outOfPatience(e):
		return result.NoProgress
	}
	return ""
}

// proved holds if a hook lacks an object that the engine makes only after that hook, and nothing else could make it.
func proved(e facts.Step) bool {
	if e.Patient || e.ExternalWriters || endsByItself(e) {
		return false
	}
	blocked := map[timeline.Ref]bool{}
	for _, need := range e.Deadlocks() {
		blocked[need.User.Ref] = true
	}
	mightCreate := func(o state.Object) bool {
		switch {
		case o.Custom, o.Ref.Kind() == "CronJob":
			return true
		case o.Pod != nil && o.Pod.Ending == "":
			// A blocked hook's other containers may run, or be about to.
			return !blocked[o.Subject()] || o.Pod.Runs()
		default:
			return !blocked[o.Ref] && (o.Job != nil && o.Job.Ending == "" || o.Workload != nil && o.Workload.Desired > 0)
		}
	}
	return len(blocked) > 0 && (e.StandIn || !slices.ContainsFunc(e.Live, mightCreate))
}

func outOfPatience(e facts.Step) bool {
	if e.Patient || e.Patience == 0 || endsByItself(e) {
		return false
	}
	found := blockers(e, e.Patience)
	return len(found) > 0 && (!e.DefaultPatience || hopeless(e, found))
}

// EndedEarly holds if patience ended the step, whether the engine was still waiting or had reported success.
func EndedEarly(e facts.Step) bool {
	waited := e
	waited.Patience = 0
	return e.StuckBy == result.NoProgress || Reality(e) == result.Unhealthy && Reality(waited) == ""
}

// LikelyCause says what seems to hold up a step that still waits. It quotes nothing of the cluster's, and is empty if nothing does.
func LikelyCause(e facts.Step) string {
	const idle = 10
	found := blockers(e, idle)
	if len(found) == 0 || e.AwaitsRace() { // the wait is what tells a race from a faulty probe
		return ""
	}
	return fmt.Sprintf("%s for %s. %s", found[0].ID, rules.Few(found[0].Objects), rulesByID()[found[0].ID].Cause)
}

// blockers are the findings that explain a wait which has made no progress for some seconds.
func blockers(e facts.Step, seconds float64) []rules.Finding {
	if e.Now-lastProgress(e) < seconds || podIsStarting(e) {
		return nil
	}
	unwritten := func(ref timeline.Ref) bool { return awaitsEngine(e, ref) }
	explainsNoWait := func(f rules.Finding) bool { return !f.Blocks || slices.ContainsFunc(f.Objects, unwritten) }
	return slices.DeleteFunc(slices.Clone(causes(e)), explainsNoWait)
}

// awaitsEngine holds for an object that this step has yet to write. Its problem comes from the earlier release, and the write may fix it.
func awaitsEngine(e facts.Step, ref timeline.Ref) bool {
	return e.Claim == "" && e.Redeploys() && len(e.Drifted[ref]) > 0 && !slices.ContainsFunc(e.Events, timeline.Event.ByEngine)
}

// endsByItself holds if the chart has a limit of its own that will turn the wait into a failure before the time-out.
func endsByItself(e facts.Step) bool {
	return slices.ContainsFunc(e.Live, func(o state.Object) bool {
		unfinished := o.Job != nil && o.Job.Ending == "" || o.Pod != nil && o.Pod.Ending == "" ||
			o.Workload != nil && (!o.Workload.IsReady() || o.Workload.Outdated > 0)
		runningOutOfRetries := o.Job != nil && (o.Job.FailedPods > 0 || hasUncountedFailure(e, o.Ref))
		// Once the engine has answered, a Deployment's deadline has nothing left to decide.
		decisive := o.Workload == nil || e.Claim == ""
		return unfinished && decisive && (runningOutOfRetries || o.Deadline > 0 && float64(o.Deadline) < e.Timeout)
	})
}

// hasUncountedFailure holds if a container of the Job has failed and not run again. On a busy node the Job counts that seconds later.
func hasUncountedFailure(e facts.Step, job timeline.Ref) bool {
	failed := func(c state.Container) bool { return c.Exit != nil && c.Exit.Code != 0 && c.Restarts == 0 }
	return slices.ContainsFunc(e.Live, func(o state.Object) bool {
		return o.Pod != nil && o.Subject() == job && slices.ContainsFunc(o.Pod.Containers, failed)
	})
}

// podIsStarting holds while the node has yet to start a container, and has not said that it cannot. A busy node is no chart's fault.
func podIsStarting(e facts.Step) bool {
	// A probe can fail before the kubelet has reported that its container runs.
	isObstacle := func(s facts.Symptom) bool { return s.Verb == timeline.Warned && s.Probe == nil }
	return slices.ContainsFunc(e.Live.LivePods(), func(pod state.Object) bool {
		underWay := slices.ContainsFunc(pod.Pod.Containers, func(c state.Container) bool {
			return c.Running || c.Blocked != "" || c.Exit != nil && (c.Exit.Code != 0 || !c.Init)
		})
		return !underWay && !slices.ContainsFunc(e.SymptomsOf(pod.Ref), isObstacle)
	})
}

// lastProgress is the latest moment at which something happened for the first time. Restarts and warnings are no progress.
func lastProgress(e facts.Step) float64 {
	type happening struct {
		object    timeline.Ref
		container string
		verb      timeline.Verb
	}
	last, seen := e.Began, map[happening]bool{}
	steps := facts.Having(e.Events, timeline.Created, timeline.Changed, timeline.Deleted, timeline.Started, timeline.Completed, timeline.Failed, timeline.Ready)
	for _, event := range steps {
		key := happening{event.Object, event.Container, event.Verb}
		// A container may end again and again, and a Job's pods may fail one after another.
		routine := event.Container != "" && event.Verb == timeline.Completed || event.Verb == timeline.Failed && event.Object.Kind() != "Job"
		if !seen[key] && !routine && event.Subject().Kind() != "CronJob" {
			last = max(last, event.Seconds)
		}
		seen[key] = true
	}
	return last
}

// outOfRoom holds once nothing is under way that could free a node for such a pod.
func outOfRoom(e facts.Step) bool {
	leaving := func(o state.Object) bool { return o.Pod != nil && o.Terminating }
	return !e.Patient && !e.ExternalWriters && len(e.Unschedulable()) > 0 && e.Now-lastProgress(e) >= facts.Settle &&
		!slices.ContainsFunc(e.Live, leaving) && !podIsStarting(e) && !podMayMakeRoom(e)
}

// podMayMakeRoom holds while a Job's pod runs, or a new pod may yet become ready and so let an old one go.
func podMayMakeRoom(e facts.Step) bool {
	return slices.ContainsFunc(e.Live.LivePods(), func(pod state.Object) bool {
		owner, _ := e.Live.Find(pod.Owner)
		replacing := owner.Workload != nil && owner.Workload.Outdated > 0 && !pod.Pod.Ready
		return len(pod.Pod.Containers) > 0 && (pod.Pod.RunsOnce || replacing)
	})
}

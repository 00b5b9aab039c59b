package observe

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/timeline"
)

// derive replays observations in the order in which they were stored. Informers of
// different kinds deliver out of order, so nothing is concluded before this.
func derive(observations []observation, step int, logs func(attempt) string) View {
	slices.SortStableFunc(observations, func(a, b observation) int {
		return cmp.Or(cmp.Compare(a.step, b.step), cmp.Compare(a.version, b.version))
	})
	d := &deriver{
		step: step, logs: logs,
		live: map[types.UID]observation{}, exists: map[timeline.Ref]types.UID{}, owners: map[types.UID]timeline.Ref{},
		contents: map[timeline.Ref]observation{}, templates: map[timeline.Ref]string{},
		started: map[timeline.Ref]types.UID{}, warned: map[warning]bool{},
	}
	for _, seen := range observations {
		d.replay(seen)
	}
	live := slices.SortedFunc(maps.Values(d.live), func(a, b observation) int { return cmp.Compare(a.object.Ref, b.object.Ref) })
	d.view.Fields = map[timeline.Ref]manifest.Fields{}
	for _, seen := range live {
		d.view.Live, d.view.Fields[seen.object.Ref] = append(d.view.Live, seen.object), seen.fields
		d.runningLogs(seen)
	}
	return d.view
}

type warning struct {
	step            int
	uid             types.UID
	reason, message string
}

type deriver struct {
	step int
	logs func(attempt) string
	view View
	// now is the observation being replayed.
	now observation

	live   map[types.UID]observation
	exists map[timeline.Ref]types.UID
	owners map[types.UID]timeline.Ref
	// These outlive an object, so that one made anew under the same name is compared with it.
	contents  map[timeline.Ref]observation
	templates map[timeline.Ref]string
	started   map[timeline.Ref]types.UID
	warned    map[warning]bool
}

func (d *deriver) replay(seen observation) {
	if top, found := d.owners[seen.controller]; found && top != "" {
		seen.object.Owner = top
	}
	d.now = seen
	if seen.event != nil {
		d.tell(seen)
		return
	}
	d.owners[seen.uid] = seen.object.Owner
	before, existed := d.live[seen.uid]
	seen.object.Pod = withEarlierExits(seen.object.Pod, before.object.Pod)
	d.now = seen
	d.live[seen.uid], d.exists[seen.object.Ref] = seen, seen.uid
	if seen.deleted {
		delete(d.live, seen.uid)
		delete(d.exists, seen.object.Ref)
	}
	if seen.object.Ref.Kind() == "ReplicaSet" && seen.object.Owner != "" {
		delete(d.live, seen.uid) // it only links pods to their Deployment
		return
	}
	d.writes(before, existed)
	d.status(before.object)
	if seen.object.Pod != nil && seen.object.Pod.RunsOnce && seen.object.Terminating && !before.object.Terminating {
		d.logsSoFar(seen) // as when its Job's deadline has passed
	}
	if seen.deleted {
		d.emit(seen.object, timeline.Event{Verb: timeline.Deleted})
	}
}

// withEarlierExits puts back how a container last ended, which the kubelet forgets if it collects that container as the next one starts.
func withEarlierExits(pod, before *state.Pod) *state.Pod {
	if pod == nil || before == nil {
		return pod
	}
	kept := *pod
	kept.Containers = slices.Clone(pod.Containers)
	for i, container := range kept.Containers {
		kept.Containers[i].Exit = cmp.Or(container.Exit, before.Container(container.Name).Exit)
	}
	return &kept
}

// tell passes on a mark, or a warning the first time that a step sees it.
func (d *deriver) tell(seen observation) {
	event := *seen.event
	key := warning{seen.step, seen.uid, event.Reason, event.Message}
	if seen.deleted || d.warned[key] {
		return
	}
	d.warned[key] = true
	d.emit(state.Object{Ref: event.Object, Owner: d.owners[seen.uid]}, event)
}

func (d *deriver) emit(about state.Object, event timeline.Event) {
	event.Object, event.Owner, event.Hook = about.Ref, about.Owner, about.Hook
	event.Seconds, event.ResourceVersion = d.now.seconds, d.now.version
	if d.now.step == d.step {
		d.view.Events = append(d.view.Events, event)
	} else {
		d.view.Earlier = append(d.view.Earlier, event)
	}
}

func (d *deriver) writes(before observation, existed bool) {
	object := d.now.object
	earlier, known := d.contents[object.Ref]
	d.contents[object.Ref] = d.now
	if !existed {
		created := timeline.Event{Verb: timeline.Created, Again: known, Manager: author(nil, d.now.managers)}
		if object.Pod != nil {
			created.Needs = object.Pod.Needs
			created.Missing = slices.DeleteFunc(slices.Clone(created.Needs), func(ref timeline.Ref) bool { return d.exists[ref] != "" })
		}
		d.emit(object, created)
		d.rollout(object)
	}
	if known && earlier.content != d.now.content {
		const most = 12
		fields := slices.DeleteFunc(earlier.fields.Differences(d.now.fields), func(path string) bool { return strings.HasPrefix(path, "metadata.") })
		d.emit(object, timeline.Event{Verb: timeline.Changed, Manager: author(before.managers, d.now.managers), Fields: fields[:min(len(fields), most)]})
	}
}

func (d *deriver) rollout(created state.Object) {
	if created.Pod == nil || created.Pod.Template == "" || created.Owner == "" {
		return
	}
	if earlier := d.templates[created.Owner]; earlier != "" && earlier != created.Pod.Template {
		d.emit(state.Object{Ref: created.Owner}, timeline.Event{Verb: timeline.Rolled})
	}
	d.templates[created.Owner] = created.Pod.Template
}

func (d *deriver) status(before state.Object) {
	switch object := d.now.object; {
	case object.Workload != nil:
		d.workload(before.Workload)
	case object.Job != nil && object.Job.Ending != "" && (before.Job == nil || before.Job.Ending == ""):
		d.emit(object, timeline.Event{Verb: object.Job.Ending, Reason: object.Job.Reason})
	case object.Pod != nil:
		d.pod(cmp.Or(before.Pod, &state.Pod{}))
	}
}

func (d *deriver) workload(before *state.Workload) {
	// Counts for an earlier spec say nothing new, so readiness is as it was until the controller has looked.
	wasReady := before != nil && (before.IsReady() || before.Stale && before.Desired > 0 && before.Ready >= before.Desired)
	if now := d.now.object.Workload; !now.Stale {
		d.readiness(wasReady, now.IsReady())
	}
}

func (d *deriver) readiness(was, is bool) {
	switch {
	case is && !was:
		d.emit(d.now.object, timeline.Event{Verb: timeline.Ready})
	case was && !is && !d.now.object.Terminating:
		d.emit(d.now.object, timeline.Event{Verb: timeline.Unready})
	}
}

func (d *deriver) pod(before *state.Pod) {
	object := d.now.object
	if object.Terminating {
		return // its containers end because it is being deleted
	}
	for _, container := range object.Pod.Containers {
		d.container(before.Container(container.Name), container)
	}
	if !object.Pod.RunsOnce {
		d.readiness(before.Ready, object.Pod.Ready)
	}
	if object.Pod.Ending != before.Ending {
		d.emit(object, timeline.Event{Verb: object.Pod.Ending})
	}
}

func (d *deriver) container(before, now state.Container) {
	pod := d.now.object
	if now.HasStarted() && !before.HasStarted() {
		if job, found := d.live[d.now.controller]; found && job.object.Job != nil && d.started[job.object.Ref] != job.uid {
			d.emit(job.object, timeline.Event{Verb: timeline.Started, Again: d.start(job)})
		}
		d.emit(pod, timeline.Event{Verb: timeline.Started, Container: now.Name, Again: d.start(d.now)})
	}
	if exit := now.Exit; exit != nil && (before.Exit == nil || before.Exit.Attempt < exit.Attempt) {
		if log := d.logs(attempt{d.now.uid, now.Name, exit.Attempt}); log != "" {
			d.emit(pod, timeline.Event{Verb: timeline.Logged, Container: now.Name, Message: log})
		}
		ended := exitEvent(exit.Code, exit.Reason, exit.Message)
		ended.Container = now.Name
		d.emit(pod, ended)
	}
	if now.Restarts > before.Restarts {
		d.emit(pod, timeline.Event{Verb: timeline.Restarted, Container: now.Name})
	}
	if now.Blocked != "" && now.Blocked != before.Blocked {
		d.emit(pod, timeline.Event{Verb: timeline.Waiting, Container: now.Name, Reason: now.Blocked, Message: now.Message})
	}
}

func exitEvent(code int32, reason, message string) timeline.Event {
	if code == 0 {
		return timeline.Event{Verb: timeline.Completed}
	}
	return timeline.Event{Verb: timeline.Failed, Reason: fmt.Sprintf("%s, exit status %d", reason, code), Message: message}
}

// start notes that an object has run, and reports whether another of its name ran before.
func (d *deriver) start(seen observation) (again bool) {
	earlier := d.started[seen.object.Ref]
	d.started[seen.object.Ref] = seen.uid
	return earlier != "" && earlier != seen.uid
}

// runningLogs ends the timeline with what the containers that are still at work have said so far.
func (d *deriver) runningLogs(seen observation) {
	if seen.object.Pod == nil || seen.object.Terminating {
		return
	}
	d.now.step = d.step
	d.logsSoFar(seen)
}

func (d *deriver) logsSoFar(seen observation) {
	for _, container := range seen.object.Pod.Containers {
		if log := d.logs(attempt{seen.uid, container.Name, container.Restarts}); container.Running && log != "" {
			d.emit(seen.object, timeline.Event{Verb: timeline.Logged, Container: container.Name, Message: log})
		}
	}
}

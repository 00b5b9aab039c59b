package waits

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/timeline"
)

// wait is a container that keeps its pod from becoming ready, or its Job from completing.
type wait struct {
	pod       state.Object
	container state.Container
	symptom   symptom
	// podSpec is nil, and spec empty, unless the chart shows what the container runs.
	podSpec *corev1.PodSpec
	spec    spec
}

// waitsOf lists the init containers that block their pods, and the other containers that are unready or have failed.
func waitsOf(e facts.Step) []wait {
	var waits []wait
	for _, pod := range slices.Concat(e.UnreadyPods(), failedPods(e)) {
		for _, container := range holdingUp(e, pod) {
			w := wait{pod: pod, container: container}
			w.readLog(e)
			w.readSpec(e)
			waits = append(waits, w)
		}
	}
	return waits
}

// failedPods gives one pod of each Job, hook or test that has failed in this step.
func failedPods(e facts.Step) state.Snapshot {
	var pods state.Snapshot
	for _, pod := range e.Live {
		told := slices.ContainsFunc(pods, func(other state.Object) bool { return other.Subject() == pod.Subject() })
		if pod.Pod != nil && pod.Pod.Ending == timeline.Failed && facts.Ending(e.Events, pod.Subject()) == timeline.Failed && !told {
			pods = append(pods, pod)
		}
	}
	return pods
}

func holdingUp(e facts.Step, pod state.Object) []state.Container {
	containers := pod.Pod.Containers
	if at := slices.IndexFunc(containers, func(c state.Container) bool { return c.Init && (c.Exit == nil || c.Exit.Code != 0) }); at >= 0 {
		if !containers[at].HasStarted() {
			return nil
		}
		return containers[at : at+1]
	}
	// A probe on the wrong port explains the pod, whatever its program complains of.
	workload, _ := e.Manifest.Find(pod.Subject())
	if _, wrong := facts.WrongPort(workload, e.ProbeFailures(pod.Ref)); e.OK() || wrong && !slices.ContainsFunc(containers, hasGivenUp) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(containers), func(c state.Container) bool {
		if c.Init || c.Exit != nil && c.Exit.Reason == "OOMKilled" {
			return true
		}
		if pod.Pod.RunsOnce {
			return !c.Running && !hasGivenUp(c)
		}
		return c.Ready || !c.HasStarted()
	})
}

// hasGivenUp reports whether the container has failed by itself, and not by a signal.
func hasGivenUp(c state.Container) bool { return c.Exit != nil && c.Exit.Code > 0 && c.Exit.Code < 128 }

func (w *wait) readLog(e facts.Step) {
	logs := e.ContainerEvents(w.pod.Ref, w.container.Name, timeline.Logged)
	if len(logs) == 0 {
		return
	}
	w.symptom = readLog(logs[len(logs)-1].Message)
	// A program that has just been restarted has yet to meet what ended it.
	if w.symptom.kind == noSymptom && !w.container.Init && w.container.Running && hasGivenUp(w.container) && len(logs) > 1 {
		w.symptom = readLog(logs[len(logs)-2].Message)
	}
}

func (w *wait) readSpec(e facts.Step) {
	rendered, _ := e.Manifest.Find(w.pod.Subject())
	pod := rendered.PodSpec()
	edited := slices.ContainsFunc(e.Drifted[rendered.Ref], func(field string) bool { return strings.Contains(field, "ontainers") })
	if pod == nil || edited || e.StandIn {
		return
	}
	for _, container := range slices.Concat(pod.InitContainers, pod.Containers) {
		if container.Name == w.container.Name {
			w.podSpec, w.spec = pod, readSpec(e.Manifest, pod, container, w.pod.Pod.Namespace)
		}
	}
}

// followsScript reports whether the container is taken to be where its script waits, since its log does not say otherwise.
func (w wait) followsScript() bool {
	if w.symptom.kind != noSymptom && w.symptom.kind != stillWaiting {
		return false
	}
	if w.container.Init {
		return w.spec.retries() || w.symptom.line == ""
	}
	return w.spec.retries() && w.container.Running && (w.symptom.line == "" || w.symptom.kind == stillWaiting)
}

// peers lists the addresses that the container may be failing to reach, the likeliest first.
func (w wait) peers() []address {
	var peers []address
	if s := w.symptom; s.kind.ofNetwork() || s.kind == stillWaiting {
		mentioned := w.spec.mentioned()
		named := slices.DeleteFunc(slices.Clone(mentioned), func(a address) bool { return a.host != s.address.host && !hasWord(s.line, a.host) })
		switch {
		case s.address.port != 0, s.address.host != "" && len(named) == 0:
			peers = []address{s.address}
		case len(named) > 0:
			peers = named
		case s.kind.ofNetwork():
			peers = mentioned
			if dialed := w.spec.dialed(); len(dialed) > 0 {
				peers = dialed
			}
		}
	}
	if len(peers) == 0 && w.followsScript() {
		peers = w.spec.dialed()
	}
	return slices.DeleteFunc(peers, w.isOwn)
}

func (w wait) isOwn(a address) bool {
	return a.isOwn(w.pod) || w.podSpec != nil && a.host == w.podSpec.Hostname && a.host != ""
}

// finding starts with the container, and the line of its log.
func (w wait) finding(e facts.Step) rules.Finding {
	subject := w.pod.Subject()
	rendered, _ := e.Manifest.Find(subject)
	container, _ := rendered.Container(w.container.Name)
	container.Name = w.container.Name
	f := rules.About(subject).At(subject, rendered.CommandField(container)).Quoting(w.symptom.line)
	switch {
	case w.container.Init:
		return f.Blocking().Say("%s is held up by its init container %s.", e.At(subject), w.container.Name)
	case !w.container.Running || hasGivenUp(w.container):
		return f.Blocking().Say("Container %s of %s exits with status %d.", w.container.Name, e.At(subject), cmp.Or(w.container.Exit, &state.Exit{}).Code)
	case !w.pod.Pod.RunsOnce:
		return f.Blocking().Say("Container %s of %s runs, but is not ready.", w.container.Name, e.At(subject))
	}
	f = f.Say("Container %s of %s runs, and has not ended.", w.container.Name, e.At(subject))
	// A Job that has complained once may be at work.
	f.Blocks = w.spec.retries() || w.repeats(e)
	return f
}

// repeats reports whether the container's log shows its symptom more than once.
func (w wait) repeats(e facts.Step) bool {
	count := 0
	for _, log := range e.ContainerEvents(w.pod.Ref, w.container.Name, timeline.Logged) {
		for line := range strings.Lines(log.Message) {
			if w.symptom.kind != noSymptom && kindOf(line) == w.symptom.kind {
				count++
			}
		}
	}
	return count > 1
}

// explanation adds a cause to the finding about a container. It reports false if that cause is not the container's.
type explanation func(facts.Step, wait, rules.Finding) (rules.Finding, bool)

// each makes a rule's search out of what it has to say of one container. It gives one finding for each workload.
func each(among func(facts.Step) []wait, explain explanation) func(facts.Step) []rules.Finding {
	return func(e facts.Step) []rules.Finding {
		var found []rules.Finding
		told := map[timeline.Ref]bool{}
		for _, w := range among(e) {
			if f, ok := explain(e, w, w.finding(e)); ok && !told[w.pod.Subject()] {
				found, told[w.pod.Subject()] = append(found, f), true
			}
		}
		return found
	}
}

// blockedInits lists the init containers that live pods wait for.
func blockedInits(e facts.Step) []wait {
	return slices.DeleteFunc(waitsOf(e), func(w wait) bool { return !w.isBlockedInit() })
}

func (w wait) isBlockedInit() bool { return w.container.Init && w.pod.Pod.Ending == "" }

// otherWaits lists the rest, but for those that a Service's own state explains.
func otherWaits(e facts.Step) []wait {
	return slices.DeleteFunc(holdUps(e), func(w wait) bool { return w.isBlockedInit() || w.serviceFault(e).kind != noFault })
}

// holdUps is empty for a step that went well.
func holdUps(e facts.Step) []wait {
	if e.OK() {
		return nil
	}
	return waitsOf(e)
}

const waitingEngines = "All. Each waits, or reports success if told not to."

const predictedWarning = "a warning when predicted"

package facts

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/seatrial/seatrial/harness/internal/engine/lifecycle"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// ProbeKind is one of a container's three probes.
type ProbeKind string

// The kinds of probe.
const (
	StartupProbe   ProbeKind = "startup"
	LivenessProbe  ProbeKind = "liveness"
	ReadinessProbe ProbeKind = "readiness"
)

func (k ProbeKind) String() string { return string(k) + " probe" }

// Probe is one probe of one container.
type Probe struct {
	Kind      ProbeKind
	Container manifest.Container
	// Spec is nil if the container has no such probe, or is known only by its name.
	Spec *corev1.Probe
	// Asked is the port as the probe spells it, and PortField its path. Both are empty if it asks none.
	Asked     intstr.IntOrString
	PortField string
}

// ProbeOf gives a container's probe of one kind.
func ProbeOf(container manifest.Container, kind ProbeKind) Probe {
	specs := map[ProbeKind]*corev1.Probe{
		StartupProbe: container.StartupProbe, LivenessProbe: container.LivenessProbe, ReadinessProbe: container.ReadinessProbe,
	}
	p := Probe{Kind: kind, Container: container, Spec: specs[kind]}
	switch {
	case p.Spec == nil:
	case p.Spec.HTTPGet != nil:
		p.Asked, p.PortField = p.Spec.HTTPGet.Port, p.Field()+".httpGet.port"
	case p.Spec.TCPSocket != nil:
		p.Asked, p.PortField = p.Spec.TCPSocket.Port, p.Field()+".tcpSocket.port"
	case p.Spec.GRPC != nil:
		p.Asked, p.PortField = intstr.FromInt32(p.Spec.GRPC.Port), p.Field()+".grpc.port"
	}
	return p
}

// NetworkProbes lists the probes of a container that ask a port, in the order in which a sound start needs them.
func NetworkProbes(container manifest.Container) (probes []Probe) {
	for _, kind := range []ProbeKind{StartupProbe, ReadinessProbe, LivenessProbe} {
		if probe := ProbeOf(container, kind); probe.Asked != (intstr.IntOrString{}) {
			probes = append(probes, probe)
		}
	}
	return probes
}

// PortsOf lists the ports that a pod's containers declare, and those that their probes ask by number.
func PortsOf(pod corev1.PodSpec) (declared []state.Port, probed []int32) {
	for _, container := range slices.Concat(pod.InitContainers, pod.Containers) {
		for _, port := range container.Ports {
			declared = append(declared, state.Port{Name: port.Name, Number: port.ContainerPort})
		}
		for _, probe := range NetworkProbes(manifest.Container{Container: container}) {
			if port := probe.Asked.IntVal; port != 0 && !slices.Contains(probed, port) {
				probed = append(probed, port)
			}
		}
	}
	return declared, probed
}

// Field is the probe's path in its object's Fields.
func (p Probe) Field() string { return p.Container.Field(string(p.Kind) + "Probe") }

// Port is the number of the port that the probe asks. It is zero if it asks none, or a name that its container lacks.
func (p Probe) Port() int32 {
	for _, port := range p.Container.Ports {
		if p.Asked == intstr.FromString(port.Name) {
			return port.ContainerPort
		}
	}
	return intstr.Parse(p.Asked.String()).IntVal // the kubelet reads a quoted number as a number
}

// OtherPorts lists the ports that the container declares, if the probe asks another one.
func (p Probe) OtherPorts() []int32 {
	declared := lists.Map(p.Container.Ports, func(port corev1.ContainerPort) int32 { return port.ContainerPort })
	if p.Port() == 0 || slices.Contains(declared, p.Port()) {
		return nil
	}
	return declared
}

// Period is the seconds between two tries of a probe that has a Spec.
func (p Probe) Period() float64 {
	const byDefault = 10
	return float64(cmp.Or(p.Spec.PeriodSeconds, byDefault))
}

// Allowance is the least time, in seconds, from a container's start until the probe can have it killed.
func (p Probe) Allowance() float64 {
	if p.Spec == nil {
		return 0
	}
	const defaultThreshold = 3
	retries := cmp.Or(p.Spec.FailureThreshold, defaultThreshold) - 1
	return float64(p.Spec.InitialDelaySeconds) + float64(retries)*p.Period()
}

// MentionsPort reports whether anything but a probe tells of a port: a program's arguments, its configuration or another container.
func (e Step) MentionsPort(owner manifest.Object, port int32) bool {
	number := fmt.Sprint(port)
	for path, value := range owner.Fields {
		if !strings.Contains(path, "Probe.") && strings.Contains(value, number) {
			return true
		}
	}
	for _, ref := range slices.Concat(owner.Needs, owner.ReadsAtStart) {
		source, _ := e.Rendered(ref)
		for _, value := range source.Fields {
			plain, _ := base64.StdEncoding.DecodeString(value)
			if strings.Contains(value, number) || strings.Contains(string(plain), number) {
				return true
			}
		}
	}
	return false
}

// FailedProbe is a probe with its failures in one pod, of which it has at least one.
type FailedProbe struct {
	Probe
	Failures Symptoms
}

// AlwaysRefused holds if the probe asks a port, and never found it open.
func (p FailedProbe) AlwaysRefused() bool {
	return p.Port() != 0 && !slices.ContainsFunc(p.Failures, func(failure Symptom) bool { return !failure.Probe.Refused })
}

// ProbeSymptoms lists the failures of a pod's probes in the whole run.
func (e Step) ProbeSymptoms(pod timeline.Ref) Symptoms {
	return e.SymptomsOf(pod).Where(func(symptom Symptom) bool { return symptom.Probe != nil })
}

// FailedProbes lists the probes of a container that have failed at some time.
// The others run only once the startup probe has passed. So the first listed is the one that kills, and the last keeps it unready.
func (e Step) FailedProbes(pod state.Object, container string) (probes []FailedProbe) {
	all := e.ProbeSymptoms(pod.Ref)
	for _, kind := range []ProbeKind{LivenessProbe, StartupProbe, ReadinessProbe} {
		failures := all.Where(func(failure Symptom) bool { return failure.Container == container && failure.Probe.Kind == kind })
		if len(failures) > 0 {
			probes = append(probes, FailedProbe{ProbeOf(e.ContainerOf(pod.Subject(), container), kind), failures})
		}
	}
	return probes
}

// ProbeOfWrongPort finds a probe of a pod that was refused on a port that its container does not declare.
func (e Step) ProbeOfWrongPort(pod state.Object) (Probe, bool) {
	for _, failure := range e.ProbeSymptoms(pod.Ref) {
		probe := ProbeOf(e.ContainerOf(pod.Subject(), failure.Container), failure.Probe.Kind)
		if failure.Probe.Refused && len(probe.OtherPorts()) > 0 {
			return probe, true
		}
	}
	return Probe{}, false
}

// KilledBy is the probe that had the kubelet kill a container, or nil. The kubelet's own event for that is no warning, and is not recorded.
func (e Step) KilledBy(pod state.Object, container state.Container) *FailedProbe {
	probes := e.FailedProbes(pod, container.Name)
	if container.Exit == nil || container.Exit.OutOfMemory() || len(probes) == 0 || probes[0].Kind == ReadinessProbe {
		return nil
	}
	// A program may answer SIGTERM with any status. One that ended well before the probe could give up did so by itself.
	ran, status := e.longestRun(pod.Ref, container.Name), container.Exit.Code
	if status == 0 {
		ran += Settle // a clean exit is the usual answer, and a busy node reports a start late
	}
	if status != state.Killed && status != state.Terminated && ran < probes[0].Allowance()*3/4 {
		return nil
	}
	return &probes[0]
}

// longestRun is the most seconds for which a container was seen to run before it ended.
func (e Step) longestRun(pod timeline.Ref, container string) (longest float64) {
	isEnd := func(event timeline.Event) bool {
		return event.Verb == timeline.Completed || event.Verb == timeline.Failed
	}
	events := e.ContainerEvents(pod, container, timeline.Started, timeline.Restarted, timeline.Completed, timeline.Failed)
	for i := 1; i < len(events); i++ {
		if isEnd(events[i]) && !isEnd(events[i-1]) {
			longest = max(longest, events[i].Seconds-events[i-1].Seconds)
		}
	}
	return longest
}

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
	hooks = lists.Filter(e.HooksIn(lifecycle.Post), func(hook manifest.Object) bool {
		return manifest.RunsToEnd(hook.Ref) && !e.Events.Has(hook.Ref, timeline.Created)
	})
	slices.Sort(workloads)
	return hooks, slices.Compact(workloads)
}

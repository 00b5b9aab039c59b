package pods

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/timeline"
)

// probeType is spelled as in the kubelet's events.
type probeType string

const (
	startup   probeType = "Startup"
	liveness  probeType = "Liveness"
	readiness probeType = "Readiness"
)

func (t probeType) String() string { return strings.ToLower(string(t)) + " probe" }

// field is its name in a container.
func (t probeType) field() string { return strings.ToLower(string(t)) + "Probe" }

// failedProbe is one probe of one container, with the kubelet's warnings about it.
type failedProbe struct {
	kind      probeType
	container corev1.Container
	failures  timeline.Timeline
}

// failedProbes lists the probes of a container that have failed at some time. If its spec is unknown, they have only its name.
func failedProbes(e facts.Step, pod state.Object, name string) (probes []failedProbe) {
	owner, _ := e.Manifest.Find(pod.Subject())
	container, _ := owner.Container(name)
	container.Name = name
	all := e.ProbeFailures(pod.Ref)
	// The others run only once the startup probe has passed. So the first listed is the one that kills, and the last the one that keeps it unready.
	for _, kind := range []probeType{liveness, startup, readiness} {
		failures := all.Where(func(event timeline.Event) bool {
			return event.Container == name && strings.HasPrefix(event.Message, string(kind)+" probe failed")
		})
		if len(failures) > 0 {
			probes = append(probes, failedProbe{kind, container, failures})
		}
	}
	return probes
}

func (p failedProbe) spec() *corev1.Probe {
	return map[probeType]*corev1.Probe{startup: p.container.StartupProbe, liveness: p.container.LivenessProbe, readiness: p.container.ReadinessProbe}[p.kind]
}

// allowance is the least time, in seconds, from a container's start until the probe can have it killed.
func (p failedProbe) allowance() float64 {
	spec := p.spec()
	if spec == nil {
		return 0
	}
	const defaultThreshold = 3
	return float64(spec.InitialDelaySeconds) + float64(cmp.Or(spec.FailureThreshold, defaultThreshold)-1)*probePeriod(spec)
}

func probePeriod(spec *corev1.Probe) float64 {
	const defaultPeriod = 10
	return float64(cmp.Or(spec.PeriodSeconds, defaultPeriod))
}

// port is the number of the port that the probe asks, or zero.
func (p failedProbe) port() int32 {
	switch spec := ptr.Deref(p.spec(), corev1.Probe{}); {
	case spec.HTTPGet != nil:
		return cmp.Or(spec.HTTPGet.Port.IntVal, p.namedPort(spec.HTTPGet.Port.StrVal))
	case spec.TCPSocket != nil:
		return cmp.Or(spec.TCPSocket.Port.IntVal, p.namedPort(spec.TCPSocket.Port.StrVal))
	case spec.GRPC != nil:
		return spec.GRPC.Port
	}
	return 0
}

func (p failedProbe) namedPort(name string) int32 {
	for _, port := range p.container.Ports {
		if port.Name == name {
			return port.ContainerPort
		}
	}
	return 0
}

// alwaysRefused holds if the probe asks a port, and never found it open.
func (p failedProbe) alwaysRefused() bool {
	return p.port() != 0 && !slices.ContainsFunc(p.failures, func(event timeline.Event) bool {
		// The gRPC probe does not say why it could not connect.
		return !strings.Contains(event.Message, "connection refused") && !strings.Contains(event.Message, "failed to connect service")
	})
}

// killedBy finds the probe that had the kubelet kill a container. The kubelet's own event for that is no warning, and is not recorded.
func killedBy(e facts.Step, pod state.Object, container state.Container) (failedProbe, bool) {
	probes := failedProbes(e, pod, container.Name)
	if container.Exit == nil || container.Exit.Reason == oomKilled || len(probes) == 0 || probes[0].kind == readiness {
		return failedProbe{}, false
	}
	// A program may answer SIGTERM with any status. One that ended well before the probe could give up did so by itself.
	const sigkill, sigterm = 137, 143
	ran := longestRun(e, pod.Ref, container.Name)
	switch container.Exit.Code {
	case sigkill, sigterm:
		return probes[0], true
	case 0:
		ran += facts.Settle // a clean exit is the usual answer, and a busy node reports a start late
	}
	return probes[0], ran >= probes[0].allowance()*3/4
}

// longestRun is the most seconds for which a container was seen to run before it ended.
func longestRun(e facts.Step, pod timeline.Ref, container string) (longest float64) {
	events := e.ContainerEvents(pod, container, timeline.Started, timeline.Restarted, timeline.Completed, timeline.Failed)
	for i := 1; i < len(events); i++ {
		if ended := events[i].Verb == timeline.Completed || events[i].Verb == timeline.Failed; ended && events[i-1].Verb != timeline.Completed && events[i-1].Verb != timeline.Failed {
			longest = max(longest, events[i].Seconds-events[i-1].Seconds)
		}
	}
	return longest
}

// podsFailingProbes gives, for each workload, a pod that is unready or was just killed, whose probes have failed and whose containers do not crash.
func podsFailingProbes(e facts.Step) (pods state.Snapshot) {
	if e.OK() {
		return nil // a slow start
	}
	told := map[timeline.Ref]bool{}
	killed := slices.DeleteFunc(restlessPods(e), func(pod state.Object) bool {
		return !slices.ContainsFunc(pod.Pod.Containers, func(c state.Container) bool {
			_, killed := killedBy(e, pod, c)
			return killed
		})
	})
	for _, pod := range slices.Concat(e.UnreadyPods(), killed) {
		if _, crashes := crashed(e, pod); !crashes && !told[pod.Subject()] && len(e.ProbeFailures(pod.Ref)) > 0 {
			pods, told[pod.Subject()] = append(pods, pod), true
		}
	}
	return pods
}

// mayAwaitHook holds if the pod's probes might pass once a post hook had run.
func mayAwaitHook(e facts.Step, pod state.Object) bool {
	hooks, suspects := e.SuspectedDeadlock()
	return len(hooks) > 0 && slices.Contains(suspects, pod.Subject())
}

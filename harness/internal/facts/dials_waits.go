package facts

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/timeline"
)

// Wait is a live container that keeps its pod from becoming ready, or its Job from completing, with what it fails to reach.
type Wait struct {
	Pod       state.Object
	Container state.Container
	Complaint Complaint
	// Program is empty unless the chart shows what the container runs.
	Program *Program
	// Fault is the gravest among its peers. With NoServiceFault, it may still hold a Service that the container dials.
	Fault ServiceFault

	step Step
	// mentioned lists every address that it is told of, and peers those that it may be failing to reach, the likeliest first.
	mentioned, peers []Address
}

// Waits lists the init containers that block their pods, and the other containers that are unready or have failed.
func (s Step) Waits() []Wait {
	return once(s, "waits", func() (waits []Wait) {
		for _, pod := range slices.Concat(s.UnreadyPods(), s.failedPods()) {
			for _, container := range s.holdingUp(pod) {
				waits = append(waits, s.readWait(pod, container))
			}
		}
		return waits
	})
}

// failedPods gives one pod of each Job, hook or test that has failed in this step.
func (s Step) failedPods() state.Snapshot {
	failed := lists.Filter(s.Live, func(o state.Object) bool { return o.Pod != nil && o.Pod.Ending == timeline.Failed })
	hasFailed := func(pod state.Object) bool { return Ending(s.Events, pod.Subject()) == timeline.Failed }
	return lists.Filter(lists.UniqueBy(failed, state.Object.Subject), hasFailed)
}

func (s Step) holdingUp(pod state.Object) []state.Container {
	containers := pod.Pod.Containers
	if at := slices.IndexFunc(containers, func(c state.Container) bool { return c.Init && (c.Exit == nil || c.Exit.Code != 0) }); at >= 0 {
		if !containers[at].HasStarted() {
			return nil
		}
		return containers[at : at+1]
	}
	// A probe on the wrong port explains the pod, whatever its program complains of.
	if _, wrong := s.ProbeOfWrongPort(pod); s.OK() || wrong && !slices.ContainsFunc(containers, hasGivenUp) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(containers), func(c state.Container) bool {
		switch {
		case c.Init, c.Exit != nil && c.Exit.OutOfMemory():
			return true
		case pod.Pod.RunsOnce:
			return !c.Running && !hasGivenUp(c)
		}
		return c.Ready || !c.HasStarted()
	})
}

func hasGivenUp(c state.Container) bool { return c.Exit != nil && c.Exit.Code > 0 && c.Exit.Code < 128 }

// HasGivenUp reports whether the container has failed by itself, and not by a signal.
func (w Wait) HasGivenUp() bool { return hasGivenUp(w.Container) }

// IsBlockedInit reports whether it is an init container that a live pod waits for.
func (w Wait) IsBlockedInit() bool { return w.Container.Init && w.Pod.Pod.Ending == "" }

func (s Step) readWait(pod state.Object, container state.Container) Wait {
	w := Wait{Pod: pod, Container: container, Program: &Program{pod: &corev1.PodSpec{}}, step: s}
	w.Complaint = w.readComplaint()
	owner, _ := s.Rendered(pod.Subject())
	edited := slices.ContainsFunc(s.Drifted[owner.Ref], func(field string) bool { return strings.Contains(field, "ontainers") })
	for _, program := range s.Programs(owner) {
		if program.Name == container.Name && !edited && !s.StandIn {
			w.Program, w.mentioned = program, program.mentioned()
		}
	}
	w.peers = slices.DeleteFunc(slices.Clone(w.suspects()), w.IsOwn)
	w.Fault = w.gravestFault()
	return w
}

func (w Wait) logs() timeline.Timeline {
	return w.step.ContainerEvents(w.Pod.Ref, w.Container.Name, timeline.Logged)
}

func (w Wait) readComplaint() Complaint {
	logs := w.logs()
	if len(logs) == 0 {
		return Complaint{}
	}
	latest := readLog(logs[len(logs)-1].Message)
	if !w.Container.Running {
		return latest.complaint(recentLines)
	}
	complaint := latest.complaint(runningLines)
	// A program that has just been restarted has yet to meet what ended it.
	if complaint.Kind == NoComplaint && !w.Container.Init && w.HasGivenUp() && len(logs) > 1 {
		return readLog(logs[len(logs)-2].Message).complaint(recentLines)
	}
	return complaint
}

// Repeats reports whether the container's logs show its complaint more than once.
func (w Wait) Repeats() bool {
	count := 0
	for _, log := range w.logs() {
		for line := range strings.Lines(log.Message) {
			if w.Complaint.Kind != NoComplaint && kindOfLine(line) == w.Complaint.Kind {
				count++
			}
		}
	}
	return count > 1
}

// FollowsScript reports whether the container is taken to be where its script waits, since its log does not say otherwise.
func (w Wait) FollowsScript() bool {
	switch said := w.Complaint; {
	case said.Kind != NoComplaint && said.Kind != StillWaiting:
		return false
	case w.Container.Init:
		return w.Program.Retries() || said.Line == ""
	default:
		return w.Program.Retries() && w.Container.Running && (said.Line == "" || said.Kind == StillWaiting)
	}
}

// suspects takes the addresses that the log names, or else those of the script, or else any that the container is told of.
func (w Wait) suspects() []Address {
	said := w.Complaint
	isUnnamed := func(a Address) bool { return a.Host != said.Address.Host && !said.names(a.Host) }
	switch named := slices.DeleteFunc(slices.Clone(w.mentioned), isUnnamed); {
	case !said.Kind.ofNetwork() && said.Kind != StillWaiting:
	case said.Address.Port != 0, said.Address.Host != "" && len(named) == 0:
		return []Address{said.Address}
	case len(named) > 0:
		return named
	case said.Kind.ofNetwork() && len(w.Program.dialed) == 0:
		return w.mentioned
	}
	if said.Kind.ofNetwork() || w.FollowsScript() {
		return w.Program.dialed
	}
	return nil
}

// IsOwn reports whether an address is that of the container's own pod.
func (w Wait) IsOwn(a Address) bool {
	own := []string{w.Pod.Pod.IP, w.Program.pod.Hostname}
	return a.Host != "" && (a.IsLoopback() || slices.Contains(own, a.Host) || a.Name() == w.Pod.Ref.Name())
}

// ServiceAt finds the live Service that the container reaches under an address. It is nil if there is none.
func (w Wait) ServiceAt(a Address) *Service {
	service, _ := w.step.LiveBackends().resolve(a.Host, w.Pod.Pod.Namespace)
	return service
}

// IsToldOfPeer reports whether the container is told of a Service in front of other pods.
func (w Wait) IsToldOfPeer() bool {
	return slices.ContainsFunc(w.mentioned, func(a Address) bool {
		service := w.ServiceAt(a)
		return service != nil && !slices.Contains(service.Owners, w.Pod.Subject())
	})
}

// MissingHost takes the resolver's word from the log, or else a name from the spec that no Service of the namespace has.
func (w Wait) MissingHost() (Address, bool) {
	said := w.Complaint
	for _, peer := range w.peers {
		service := w.ServiceAt(peer)
		isTold := slices.ContainsFunc(w.mentioned, func(a Address) bool { return a.Host == peer.Host }) && !w.Program.aliases(peer.Host)
		switch {
		case peer.IsIP(), service != nil && !service.IsHeadless():
		case said.Kind == HostUnknown && (peer.Host == said.Address.Host || said.names(peer.Host)):
			return peer, true
		case service != nil, w.step.ExternalWriters, !peer.IsLocalTo(w.Pod.Pod.Namespace), said.Kind == ConnectionRefused:
		case isTold && (said.Kind == HostUnknown || w.FollowsScript() || said.names(peer.Host)):
			return peer, true
		}
	}
	return Address{}, false
}

// AwaitedJobs takes the API server's answer from the log, or else the Jobs that the script asks for or the log names.
func (w Wait) AwaitedJobs() (jobs []timeline.Ref) {
	if match := jobNotFound.FindStringSubmatch(w.Complaint.Line); match != nil {
		return []timeline.Ref{timeline.NewRef("Job", match[1])}
	}
	if w.Complaint.Kind.ofNetwork() {
		return nil
	}
	for _, query := range w.Program.Queries {
		if name, ok := query.job(); ok && !w.step.ExternalWriters {
			jobs = append(jobs, timeline.NewRef("Job", name))
		}
	}
	for _, object := range w.step.Live {
		if object.Job != nil && w.Complaint.names(object.Ref.Name()) && object.Ref != w.Pod.Subject() {
			jobs = append(jobs, object.Ref)
		}
	}
	return jobs
}

// SilentAddress is the IP address on which the container has timed out, if that is no pod's.
func (w Wait) SilentAddress() (string, bool) {
	if w.Complaint.Kind != ConnectionTimedOut && w.Complaint.Kind != PeerUnreachable && !w.FollowsScript() {
		return "", false
	}
	silent, found := lists.First(w.peers, func(peer Address) bool {
		return peer.IsIP() && !slices.ContainsFunc(w.step.Live, func(o state.Object) bool { return o.Pod != nil && o.Pod.IP == peer.Host })
	})
	return silent.Host, found
}

// SilentAddresses lists those on which a blocked init container has timed out.
func (s Step) SilentAddresses() (addresses []string) {
	for _, w := range s.Waits() {
		if ip, silent := w.SilentAddress(); silent && w.IsBlockedInit() {
			addresses = append(addresses, ip)
		}
	}
	return addresses
}

// ServiceFault is why the Service that a container dials cannot answer it.
type ServiceFault struct {
	Kind ServiceFaultKind
	// Service is nil if the container dials none that has a selector. Port is empty if the Service lacks the one that is dialed.
	Service *Service
	Dialed  Address
	Port    state.ServicePort
}

// ServiceFaultKind is what is wrong with a Service, for one client.
type ServiceFaultKind int

// The kinds. A later one is more certain to be the chart's mistake.
const (
	NoServiceFault ServiceFaultKind = iota
	NoReadyPod
	WrongTargetPort
	NoSuchPort
	SelectsNothing
)

func (w Wait) gravestFault() (worst ServiceFault) {
	for _, peer := range w.peers {
		service := w.ServiceAt(peer)
		if service == nil || !service.HasSelector() {
			continue
		}
		if fault := w.faultOf(service, peer); worst.Service == nil || fault.Kind > worst.Kind {
			worst = fault
		}
	}
	return worst
}

func (w Wait) faultOf(service *Service, peer Address) ServiceFault {
	port, hasPort := service.Port(peer.Port)
	fault := ServiceFault{Service: service, Dialed: peer, Port: port}
	proxied := !service.IsHeadless()
	// The members of a cluster look for each other before any is ready.
	amongPeers := !w.Container.Init && slices.Contains(service.Owners, w.Pod.Subject())
	failsToConnect := w.Complaint.Kind != HostUnknown && (w.Container.Init || w.Complaint.Kind != NoComplaint)
	switch {
	case service.SelectsNothing():
		fault.Kind = SelectsNothing
	case proxied && !hasPort && peer.Port != 0:
		fault.Kind = NoSuchPort
	case proxied && hasPort && service.lacksNamed(port):
		fault.Kind = WrongTargetPort
	case !service.HasEndpoint():
		if len(service.Owners) > 0 && !amongPeers {
			fault.Kind = NoReadyPod
		}
	case proxied && hasPort && failsToConnect && service.lacksNumbered(port):
		fault.Kind = WrongTargetPort
	}
	return fault
}

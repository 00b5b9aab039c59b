package waits

import (
	"slices"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/timeline"
)

// serviceFault is why the Service that a container dials cannot answer it.
type serviceFault struct {
	kind     faultKind
	backends backends
	dialed   address
	port     state.ServicePort
}

type faultKind int

// A later one is more certain to be the chart's mistake.
const (
	noFault faultKind = iota
	noReadyPod
	wrongTargetPort
	noSuchPort
	selectsNothing
)

// serviceFault gives the gravest among the container's peers. With noFault, it may still hold a Service that the container dials.
func (w wait) serviceFault(e facts.Step) (worst serviceFault) {
	for _, peer := range w.peers() {
		service, found := peer.service(e, w.pod)
		if !found || len(service.Service.Selector) == 0 {
			continue
		}
		if fault := w.faultOf(e, backendsOf(e, service), peer); worst.backends.Service == nil || fault.kind > worst.kind {
			worst = fault
		}
	}
	return worst
}

func (w wait) faultOf(e facts.Step, b backends, peer address) serviceFault {
	port, hasPort := b.port(peer)
	fault := serviceFault{backends: b, dialed: peer, port: port}
	// The client of a headless Service dials the pods themselves, on any port.
	proxied := !isHeadless(b.Service)
	// The members of a cluster look for each other before any is ready.
	amongPeers := !w.container.Init && slices.Contains(b.owners, w.pod.Subject())
	switch {
	case b.selectsNothing(e):
		fault.kind = selectsNothing
	case proxied && !hasPort && peer.port != 0:
		fault.kind = noSuchPort
	case proxied && hasPort && b.lacksNamed(port):
		fault.kind = wrongTargetPort
	case !b.hasEndpoint():
		if len(b.owners) > 0 && !amongPeers {
			fault.kind = noReadyPod
		}
	case proxied && hasPort && w.symptom.kind != unknownHost && (w.container.Init || w.symptom.kind != noSymptom) && b.lacksNumbered(e, port):
		fault.kind = wrongTargetPort
	}
	return fault
}

// finding goes on from the container to the Service that it dials.
func (s serviceFault) finding(e facts.Step, f rules.Finding) rules.Finding {
	f.Objects = append(f.Objects, s.backends.Ref)
	return s.sayDialed(e, f)
}

// sayDialed leaves out the host, which may be an address or a namespace that differs in each run.
func (s serviceFault) sayDialed(e facts.Step, f rules.Finding) rules.Finding {
	if s.dialed.port == 0 {
		return f.Say("It dials %s.", e.At(s.backends.Ref))
	}
	return f.Say("It dials port %d of %s.", s.dialed.port, e.At(s.backends.Ref))
}

// idleServices lists the chart's Services that have a selector, and that no container is known to be failing on.
func idleServices(e facts.Step) []backends {
	if !e.Deploys() || !e.Answered() {
		return nil
	}
	told := map[timeline.Ref]bool{}
	for _, w := range holdUps(e) {
		if fault := w.serviceFault(e); fault.kind > noReadyPod {
			told[fault.backends.Ref] = true
		}
	}
	var idle []backends
	for _, object := range e.Where(func(o manifest.Object) bool { return o.Ref.Kind() == "Service" && e.Order.IsOrdinary(o) }) {
		if live, _ := e.Live.Find(object.Ref); live.Service != nil && len(live.Service.Selector) > 0 && !told[live.Ref] {
			idle = append(idle, backendsOf(e, live))
		}
	}
	return idle
}

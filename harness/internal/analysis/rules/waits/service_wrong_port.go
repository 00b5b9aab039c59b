package waits

import (
	"cmp"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/result"
)

func serviceWrongPort() rules.Rule {
	return rules.Rule{
		ID: "service-wrong-port", Severity: result.Error, OfPrograms: true,
		Varies:  "a warning if no container is seen to wait for the Service",
		Cause:   "A Service's targetPort is not one that its pods have, or a container dials a port that the Service lacks.",
		Engines: "All. None checks a Service's ports: each notices only if a pod waits for the Service.",
		Fix:     "make the client's port the Service's port, and the Service's targetPort the one that the program listens on.",
		Find: func(e facts.Step) []rules.Finding {
			found := each(holdUps, explainPort)(e)
			for _, b := range idleServices(e) {
				if port, wrong := b.wrongTarget(e); wrong {
					found = append(found, b.sayTarget(e, rules.About(b.Ref).As(result.Warning).Say("%s names a port that its pods do not declare.", e.At(b.Ref)), port))
				}
			}
			return found
		},
		Predict: func(p facts.Prediction) []rules.Finding {
			found := eachClient(anyClient, foreseeNoSuchPort)(p)
			for _, b := range facts.Derive(p.Schedule(), plannedServices) {
				if port, wrong := b.wrongTarget(b.near); wrong {
					f := b.sayTarget(b.near, rules.About(b.Ref).As(result.Warning).Say("%s names a port that its pods do not declare.", b.near.At(b.Ref)), port)
					// A program may listen on a number that it does not declare.
					if portNumber(port.Target) != 0 {
						f = f.Unsettled()
					}
					found = append(found, f)
				}
			}
			return found
		},
	}
}

func explainPort(e facts.Step, w wait, f rules.Finding) (rules.Finding, bool) {
	switch fault := w.serviceFault(e); fault.kind {
	case wrongTargetPort:
		return fault.backends.sayTarget(e, fault.finding(e, f), fault.port), true
	case noSuchPort:
		return fault.backends.sayNoSuchPort(fault.finding(e, f), fault.dialed.port), true
	default:
		return f, false
	}
}

func foreseeNoSuchPort(s *facts.Schedule, c client) (rules.Finding, bool) {
	for _, d := range c.dials {
		service, found := c.service(s, d.address)
		// A URL with no port, in a variable, may be only the start of an address.
		if !found || d.port == 0 || !d.inCommand && (d.port == 80 || d.port == 443) {
			continue
		}
		b, _, selects := plannedBackends(s, service)
		if !selects || isHeadless(b.Service) || len(b.Service.Ports) == 0 {
			continue
		}
		if _, has := b.port(d.address); !has {
			f := c.finding(d.field).At(service.Ref, "spec.ports").Say("%s is given port %d of %s.", c.name(), d.port, facts.At(service))
			f.Objects = append(f.Objects, service.Ref)
			return b.sayNoSuchPort(f, d.port), true
		}
	}
	return rules.Finding{}, false
}

func (b backends) sayNoSuchPort(f rules.Finding, dialed int32) rules.Finding {
	var ports []string
	for _, port := range b.Service.Ports {
		ports = append(ports, strconv.Itoa(int(port.Port)))
	}
	return f.Say("The Service has no port %d, only %s.", dialed, rules.Few(ports)).
		WithFix("dial a port that %s has, or add port %d to it. A client uses the Service's port, not its targetPort.", b.Ref, dialed)
}

// targetField is the path of a port's targetPort. A list's entry goes by its name, or else by its position.
func (b backends) targetField(e facts.Step, port state.ServicePort) string {
	rendered, _ := e.Manifest.Find(b.Ref)
	service, _ := manifest.As[corev1.Service](rendered, "Service")
	for i, own := range service.Spec.Ports {
		if own.Port == port.Port {
			return "spec.ports[" + cmp.Or(own.Name, strconv.Itoa(i)) + "].targetPort"
		}
	}
	return "spec.ports"
}

// wrongTarget needs no failing client, so it doubts a number only if none of the Service's ports leads to a declared one.
func (b backends) wrongTarget(e facts.Step) (state.ServicePort, bool) {
	ports := b.Service.Ports
	if len(ports) == 0 || isHeadless(b.Service) {
		return state.ServicePort{}, false
	}
	if at := slices.IndexFunc(ports, b.lacksNamed); at >= 0 {
		return ports[at], true
	}
	declares := slices.ContainsFunc(b.pods, func(pod state.Object) bool { return len(pod.Pod.Ports) > 0 })
	return ports[0], declares && !slices.ContainsFunc(ports, func(port state.ServicePort) bool { return !b.lacksNumbered(e, port) })
}

func (b backends) sayTarget(e facts.Step, f rules.Finding, port state.ServicePort) rules.Finding {
	f = pointFirst(f, b.Ref, b.targetField(e, port)).Say("The Service sends port %d to targetPort %s.", port.Port, port.Target)
	owner, known := e.At(b.owners[0]), b.portNames()
	if portNumber(port.Target) == 0 {
		f = f.Say("No container of %s has a port of that name, so Kubernetes gives that port no endpoints.", owner)
	}
	if len(known) == 0 {
		return f.WithFix("declare a containerPort named %s in %s, or give targetPort as a number.", port.Target, b.owners[0])
	}
	return f.Say("The ports and probes of %s name only %s.", owner, rules.Few(known)).
		WithFix("set targetPort in %s to the port that the program listens on, or remove port %d if nothing serves it.", b.Ref, port.Port)
}

// portNames gives the known ports as "8080 (http)".
func (b backends) portNames() []string {
	var names []string
	for _, number := range b.knownPorts() {
		name, declared := strconv.Itoa(int(number)), b.pods[0].Pod.Ports
		if at := slices.IndexFunc(declared, func(port state.Port) bool { return port.Number == number && port.Name != "" }); at >= 0 {
			name += " (" + declared[at].Name + ")"
		}
		names = append(names, name)
	}
	return names
}

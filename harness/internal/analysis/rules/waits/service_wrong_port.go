package waits

import (
	"slices"
	"strconv"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/result"
)

var serviceWrongPort = rules.Rule{
	ID: "service-wrong-port", Severity: result.Error, OfPrograms: true,
	Symptoms: slices.Concat(rules.UnreadyContainer, rules.WaitingInit),
	Varies:   "a warning if no container is seen to wait for the Service",
	Cause:    "A Service's targetPort is not one that its pods have, or a container dials a port that the Service lacks.",
	Engines:  "All. None checks a Service's ports: each notices only if a pod waits for the Service.",
	Fix:      "make the client's port the Service's port, and the Service's targetPort the one that the program listens on.",
	Find: func(e facts.Step, report rules.Report) {
		each(holdUps, explainPort)(e, report)
		for _, service := range idleServices(e) {
			if port, wrong := service.WrongTarget(); wrong {
				report(aboutTarget(e, service, port))
			}
		}
	},
	Predict: func(p facts.Prediction, report rules.Report) {
		eachClient(anyClient, foreseeNoSuchPort)(p, report)
		for _, service := range plannedServices(p) {
			if port, wrong := service.WrongTarget(); wrong && port.TargetsName() {
				report(aboutTarget(p.Step, service, port))
			} else if wrong {
				// A program may listen on a number that it does not declare.
				report(aboutTarget(p.Step, service, port).Unsettled())
			}
		}
	},
}

func explainPort(e facts.Step, w facts.Wait, f rules.Finding) (rules.Finding, bool) {
	switch fault := w.Fault; fault.Kind {
	case facts.WrongTargetPort:
		return sayTarget(e, aboutFault(e, f, fault), fault.Service, fault.Port), true
	case facts.NoSuchPort:
		return sayNoSuchPort(aboutFault(e, f, fault), fault.Service, fault.Dialed.Port), true
	default:
		return f, false
	}
}

func foreseeNoSuchPort(_ *facts.Schedule, c client) (rules.Finding, bool) {
	for _, d := range c.Dials() {
		service := d.Service
		if service == nil || d.OfPod || !service.HasSelector() || service.IsHeadless() || len(service.Ports) == 0 {
			continue
		}
		// A URL with no port, in a variable, may be only the start of an address.
		unsure := d.Port == 0 || !d.InCommand && (d.Port == 80 || d.Port == 443)
		if _, has := service.Port(d.Port); !has && !unsure {
			f := c.finding(d.Field).At(service.Ref, "spec.ports").And(service.Ref)
			return sayNoSuchPort(f.Say("%s is given port %d of %s.", c.title(), d.Port, facts.At(service.Rendered)), service, d.Port), true
		}
	}
	return rules.Finding{}, false
}

func sayNoSuchPort(f rules.Finding, service *facts.Service, dialed int32) rules.Finding {
	ports := lists.Map(service.Ports, func(port state.ServicePort) string { return strconv.Itoa(int(port.Port)) })
	f = f.Say("The Service has no port %d, only %s.", dialed, rules.Few(ports))
	return f.WithFix("dial a port that %s has, or add port %d to it. A client uses the Service's port, not its targetPort.",
		service.Ref, dialed)
}

// aboutTarget is for a Service that no container is seen to wait for.
func aboutTarget(e facts.Step, service *facts.Service, port state.ServicePort) rules.Finding {
	f := rules.About(service.Ref).As(result.Warning).Say("%s names a port that its pods do not declare.", facts.At(service.Rendered))
	return sayTarget(e, f, service, port)
}

func sayTarget(e facts.Step, f rules.Finding, service *facts.Service, port state.ServicePort) rules.Finding {
	f = pointFirst(f, service.Ref, service.TargetField(port)).Say("The Service sends port %d to targetPort %s.", port.Port, port.Target)
	owner := service.Owners[0]
	if port.TargetsName() {
		f = f.Say("No container of %s has a port of that name, so Kubernetes gives that port no endpoints.", e.At(owner))
	}
	var known []string
	for _, declared := range service.PodPorts() {
		name := strconv.Itoa(int(declared.Number))
		if declared.Name != "" {
			name += " (" + declared.Name + ")"
		}
		known = append(known, name)
	}
	if len(known) == 0 {
		return f.WithFix("declare a containerPort named %s in %s, or give targetPort as a number.", port.Target, owner)
	}
	f = f.Say("The ports and probes of %s name only %s.", e.At(owner), rules.Few(known))
	return f.WithFix("set targetPort in %s to the port that the program listens on, or remove port %d if nothing serves it.",
		service.Ref, port.Port)
}

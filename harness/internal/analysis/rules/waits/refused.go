package waits

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/result"
)

const refusedFix = "correct what the peer's refusal names, at the source of the setting."

func initRefused() rules.Rule {
	return rules.Rule{
		ID: "init-refused", Severity: result.Error, OfPrograms: true,
		Varies:  predictedWarning,
		Cause:   "An init container reaches its peer, and the peer refuses its password, its virtual host, or the connection itself.",
		Engines: waitingEngines,
		Fix:     refusedFix,
		Find:    each(blockedInits, explainRefusal),
		Predict: eachClient(isInit, foreseeOwnPod),
	}
}

func containerRefused() rules.Rule {
	return rules.Rule{
		ID: "container-refused", Severity: result.Error, OfPrograms: true,
		Cause:   "A container fails or stays unready, and a peer refuses its password, its virtual host, or the connection itself.",
		Engines: waitingEngines,
		Fix:     refusedFix,
		Find: each(otherWaits, func(e facts.Step, w wait, f rules.Finding) (rules.Finding, bool) {
			b := w.serviceFault(e).backends
			toOther := b.Service != nil && !slices.Contains(b.owners, w.pod.Subject())
			// A server logs the logins that it refuses in the same words, and a cluster's members refuse each other as they start.
			if w.symptom.kind == refusedConnection && !toOther || w.symptom.kind != refusedConnection && !hasGivenUp(w.container) && !w.namesPeer(e) {
				return f, false
			}
			return explainRefusal(e, w, f)
		}),
	}
}

// namesPeer reports whether the container is told of a Service in front of other pods.
func (w wait) namesPeer(e facts.Step) bool {
	return slices.ContainsFunc(w.spec.mentioned(), func(a address) bool {
		service, found := a.service(e, w.pod)
		return found && (len(service.Service.Selector) == 0 || !selects(service.Service.Selector, w.pod.Pod.Labels))
	})
}

func explainRefusal(e facts.Step, w wait, f rules.Finding) (rules.Finding, bool) {
	switch w.symptom.kind {
	case refusedVirtualHost:
		return f.Say("The peer accepts its login, and refuses it the virtual host.").
			WithFix("name a virtual host that exists, and give this user permissions on it."), true
	case refusedLogin:
		return f.Say("The peer refuses its login: the user or the password is wrong.").
			WithFix("give it the user and password that the peer has."), true
	case refusedConnection:
		return explainRefusedConnection(e, w, f), true
	default:
		return f, false
	}
}

func explainRefusedConnection(e facts.Step, w wait, f rules.Finding) rules.Finding {
	if w.isOwn(w.symptom.address) {
		return sayOwnPod(f, w.symptom.address)
	}
	if fault := w.serviceFault(e); fault.port.Target != "" && fault.backends.hasEndpoint() && !isHeadless(fault.backends.Service) {
		return fault.finding(e, f).Say("The Service sends that to port %s of %s, which refuses the connection.", fault.port.Target, e.At(fault.backends.owners[0])).
			WithFix("check that the program listens on port %s, on the pod's address and not only on localhost.", fault.port.Target)
	}
	return f.Say("The connection is refused: nothing listens on that port, or the Service has no ready pod.").
		WithFix("check the port, and that the peer's pods are ready.")
}

func sayOwnPod(f rules.Finding, dialed address) rules.Finding {
	return f.Say("It dials %s, which is its own pod. A pod's main containers start only after its init containers have ended.", dialed).
		WithFix("dial the peer's Service. If the peer is a container of this pod, make it a sidecar: an earlier init container with restartPolicy: Always.")
}

// foreseeOwnPod finds a wait for a port of a main container. One that runs the same image may start that server by itself.
func foreseeOwnPod(_ *facts.Schedule, c client) (rules.Finding, bool) {
	for _, d := range c.dials {
		serves := func(main corev1.Container) bool {
			return main.Image != c.container.Image && slices.ContainsFunc(main.Ports, func(port corev1.ContainerPort) bool { return port.ContainerPort == d.port })
		}
		if d.inCommand && (d.host == "localhost" || d.host == "127.0.0.1") && c.spec.retries() && slices.ContainsFunc(c.pod.Containers, serves) {
			return sayOwnPod(c.finding(d.field).Say("%s waits for a port of a main container.", c.name()), d.address), true
		}
	}
	return rules.Finding{}, false
}

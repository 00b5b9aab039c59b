package waits

import (
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/result"
)

const refusedFix = "correct what the peer's refusal names, at the source of the setting."

var initRefused = rules.Rule{
	ID: "init-refused", Severity: result.Error, OfPrograms: true,
	Varies:  predictedWarning,
	Cause:   "An init container reaches its peer, and the peer refuses its password, its virtual host, or the connection itself.",
	Engines: waitingEngines,
	Fix:     refusedFix,
	Find:    each(blockedInits, explainRefusal),
	Predict: eachClient(isInit, foreseeOwnPod),
}

var containerRefused = rules.Rule{
	ID: "container-refused", Severity: result.Error, OfPrograms: true,
	Symptoms: rules.UnreadyContainer,
	Cause:    "A container fails or stays unready, and a peer refuses its password, its virtual host, or the connection itself.",
	Engines:  waitingEngines,
	Fix:      refusedFix,
	Find: each(otherWaits, func(e facts.Step, w facts.Wait, f rules.Finding) (rules.Finding, bool) {
		// A server logs the logins that it refuses in the same words.
		isClient := w.HasGivenUp() || w.IsToldOfPeer()
		if w.Complaint.Kind == facts.ConnectionRefused {
			// A cluster's members refuse each other as they start.
			isClient = w.Fault.Service != nil && !slices.Contains(w.Fault.Service.Owners, w.Pod.Subject())
		}
		f, refused := explainRefusal(e, w, f)
		return f, refused && isClient
	}),
}

func explainRefusal(e facts.Step, w facts.Wait, f rules.Finding) (rules.Finding, bool) {
	switch w.Complaint.Kind {
	case facts.VirtualHostRefused:
		return f.Say("The peer accepts its login, and refuses it the virtual host.").
			WithFix("name a virtual host that exists, and give this user permissions on it."), true
	case facts.LoginRefused:
		return explainLogin(e, w, f), true
	case facts.ConnectionRefused:
		return explainRefusedConnection(e, w, f), true
	default:
		return f, false
	}
}

func explainRefusedConnection(e facts.Step, w facts.Wait, f rules.Finding) rules.Finding {
	if w.IsOwn(w.Complaint.Address) {
		return sayOwnPod(f, w.Complaint.Address)
	}
	if service, target := w.Fault.Service, w.Fault.Port.Target; target != "" && service.HasEndpoint() && !service.IsHeadless() {
		f = aboutFault(e, f, w.Fault)
		f = f.Say("The Service sends that to port %s of %s, which refuses the connection.", target, e.At(service.Owners[0]))
		if pods, read := lists.First(service.Pods, func(pods *facts.PodSet) bool { return pods.Listening != nil }); read {
			if explained, ok := sayListening(f, w.Fault, pods.Pod); ok {
				return explained
			}
		}
		return f.WithFix("check that the program listens on port %s, on the pod's address and not only on localhost.", target)
	}
	return f.Say("The connection is refused: nothing listens on that port, or the Service has no ready pod.").
		WithFix("check the port, and that the peer's pods are ready.")
}

// sayListening reports false if the pod's open ports do not explain the refusal.
func sayListening(f rules.Finding, fault facts.ServiceFault, pod state.Pod) (rules.Finding, bool) {
	service, target, open := fault.Service, facts.TargetOf(fault.Port, pod), pod.Listening.Ports
	if slices.Contains(pod.Listening.Loopback, target) {
		return f.Say("The program there listens on port %d of localhost only.", target).
			WithFix("have it listen on every address, such as 0.0.0.0:%d.", target), true
	}
	ports := lists.Map(open, func(port int32) string { return strconv.Itoa(int(port)) })
	f = pointFirst(f, service.Ref, service.TargetField(fault.Port)).Say("The pod listens on %s.", rules.Few(ports))
	return f.WithFix("set targetPort in %s to the port that the program listens on.", service.Ref), len(open) > 0 && !slices.Contains(open, target)
}

func sayOwnPod(f rules.Finding, dialed facts.Address) rules.Finding {
	f = f.Say("It dials %s, which is its own pod. A pod's main containers start only after its init containers have ended.", dialed)
	return f.WithFix("dial the peer's Service. " +
		"If the peer is a container of this pod, make it a sidecar: an earlier init container with restartPolicy: Always.")
}

// foreseeOwnPod finds a wait for a port of a main container. One that runs the same image may start that server by itself.
func foreseeOwnPod(_ *facts.Schedule, c client) (rules.Finding, bool) {
	for _, d := range c.Dials() {
		isDialed := func(port corev1.ContainerPort) bool { return port.ContainerPort == d.Port }
		serves := func(main corev1.Container) bool {
			return main.Image != c.Image && slices.ContainsFunc(main.Ports, isDialed)
		}
		if d.InCommand && c.Retries() && d.IsLoopback() && slices.ContainsFunc(c.Owner.PodSpec().Containers, serves) {
			return sayOwnPod(c.finding(d.Field).Say("%s waits for a port of a main container.", c.title()), d.Address), true
		}
	}
	return rules.Finding{}, false
}

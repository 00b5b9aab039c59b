package pods

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

var probePortClosed = rules.Rule{
	ID: "probe-port-closed", Severity: result.Error, OfPrograms: true,
	Parent:  "probe-failing",
	Varies:  "info where it is only predicted, since many programs serve their health on a port that no manifest declares",
	Cause:   "A container runs, but nothing listens on the port that its probe asks.",
	Engines: probeEngines,
	Fix: "point the probe at the port on which the program listens. The program must listen on every address, not only on localhost. " +
		"If the port is right, read its log to see why it has not opened the port.",
	Find: func(e facts.Step, report rules.Report) {
		for _, pod := range e.PodsFailingProbes() {
			probe, closed := closedPort(e, pod)
			if !closed || mayAwaitHook(e, pod) {
				continue
			}
			subject, name := pod.Subject(), probe.Container.Name
			f := rules.About(subject).At(subject, probe.PortField).Blocking().
				Citing(e.ContainerEvents(pod.Ref, name, timeline.Logged)).Citing(probe.Failures.Events()).
				Say("%s has a container, %s, whose %s asks port %d. Nothing listens there.",
					e.At(subject), name, probe.Kind, probe.Port())
			if announced := announcedElsewhere(e, pod, probe); len(announced) > 0 {
				report(f.Say("Its log says that it listens on %s.", namePorts(announced)).WithFix(samePortFix, probe.Port()))
			} else {
				report(sayingListening(f, probe.Probe, *pod.Pod))
			}
		}
	},
	Predict: func(p facts.Prediction, report rules.Report) {
		for _, c := range plannedContainers(p) {
			asksUnknownNumber := func(probe facts.Probe) bool {
				return probe.Asked.Type == intstr.Int && len(probe.OtherPorts()) > 0 && !p.MentionsPort(c.owner, probe.Port())
			}
			if probe, has := c.firstProbe(asksUnknownNumber); has {
				f := c.about(probe.PortField).
					Say("%s has a container, %s, whose %s asks port %d. Nothing else in its pod or its configuration names that port.",
						facts.At(c.owner), c.Name, probe.Kind, probe.Port())
				report(sayingDeclared(f, probe).As(result.Info).Unsettled())
			}
		}
	},
}

const samePortFix = "use the port that the program listens on in the probe, the containerPort and any targetPort, or have the program listen on port %d."

// announcedElsewhere is empty if the node shows any port, or the log names the probe's.
func announcedElsewhere(e facts.Step, pod state.Object, probe facts.FailedProbe) []int32 {
	listening, announced := ptr.Deref(pod.Pod.Listening, state.Listening{}), e.AnnouncedPorts(pod.Ref, probe.Container.Name)
	if len(listening.Ports)+len(listening.Loopback) > 0 || slices.Contains(announced, probe.Port()) {
		return nil
	}
	return announced
}

// sayingListening gives the other side: the ports that the node shows, or else those that the container declares.
func sayingListening(f rules.Finding, probe facts.Probe, pod state.Pod) rules.Finding {
	switch listening, asked := pod.Listening, probe.Port(); {
	case listening == nil:
		return sayingDeclared(f, probe)
	case slices.Contains(listening.Loopback, asked):
		return f.Say("The program listens on port %d of localhost only, and the kubelet asks the pod's own address.", asked).
			WithFix("have the program listen on every address, such as 0.0.0.0:%d. Other pods can then reach it too.", asked)
	case len(listening.Ports) > 0:
		return f.Say("The probe asks %d, and the pod listens on %s.", asked, namePorts(listening.Ports)).
			WithFix(samePortFix, asked)
	}
	return f.Say("The pod listens on no port that others can reach.").
		WithFix("find out what the program does or waits for before it opens its port.")
}

func sayingDeclared(f rules.Finding, probe facts.Probe) rules.Finding {
	if len(probe.OtherPorts()) == 0 {
		return f
	}
	return f.Say("The container declares only %s.", namePorts(probe.OtherPorts())).
		WithFix("point the probe at a port that the container declares, best by the port's name, "+
			"or have the program listen on port %d.", probe.Port())
}

// closedPort finds a probe that still fails, and that has only ever been refused.
func closedPort(e facts.Step, pod state.Object) (facts.FailedProbe, bool) {
	listening := ptr.Deref(pod.Pod.Listening, state.Listening{})
	isClosed := func(probe facts.FailedProbe) bool {
		return probe.AlwaysRefused() && !slices.Contains(listening.Ports, probe.Port())
	}
	for _, container := range pod.Pod.Containers {
		if killer := e.KilledBy(pod, container); killer != nil {
			// A program that is killed early may only be slow to open its port.
			isOpenElsewhere := len(facts.ListensElsewhere(*pod.Pod)) > 0 || slices.Contains(listening.Loopback, killer.Port())
			return *killer, isClosed(*killer) && (isOpenElsewhere || len(killer.OtherPorts()) > 0 || hasStartedUp(e, pod, *killer))
		}
		// Most probes are refused once while a program starts, so a container that is ready now does not count.
		if probes := e.FailedProbes(pod, container.Name); container.Running && !container.Ready && len(probes) > 0 {
			if probe := probes[len(probes)-1]; probe.Kind != facts.LivenessProbe && isClosed(probe) {
				return probe, true
			}
		}
	}
	return facts.FailedProbe{}, false
}

package pods

import (
	"fmt"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/analysis/evidence"
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/analysis/state"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func probePortClosed() rules.Rule {
	return rules.Rule{
		ID: "probe-port-closed", Severity: result.Error, Refines: []string{probeFailingID},
		Cause:   "A container runs, but nothing listens on the port that its probe asks.",
		Engines: probeEngines,
		Fix: "point the probe at the port on which the program listens. The program must listen on every address, not only on localhost. " +
			"If the port is right, read its log to see why it has not opened the port.",
		Find: func(e evidence.Evidence) []rules.Finding {
			var found []rules.Finding
			for _, pod := range podsFailingProbes(e) {
				probe, closed := closedPort(e, pod)
				if !closed || mayAwaitHook(e, pod) {
					continue
				}
				f := rules.About(pod.Subject()).Blocking().Citing(e.ContainerEvents(pod.Ref, probe.container.Name, timeline.Logged)).Citing(probe.failures).
					Say("%s has a container, %s, whose %s asks port %d. Nothing listens there.", e.At(pod.Subject()), probe.container.Name, probe.kind, probe.port())
				if declared := otherPorts(probe); len(declared) > 0 {
					f = f.Say("The container declares only %s.", namePorts(declared)).
						WithFix("point the probe at a port that the container declares, best by the port's name, or have the program listen on port %d.", probe.port())
				}
				found = append(found, f)
			}
			return found
		},
	}
}

// closedPort finds a probe that still fails, and that has only ever been refused.
func closedPort(e evidence.Evidence, pod state.Object) (failedProbe, bool) {
	var failing []failedProbe
	for _, container := range pod.Pod.Containers {
		probes := failedProbes(e, pod, container.Name)
		if killer, killed := killedBy(e, pod, container); killed {
			// A program that is killed early may only be slow to open its port.
			return killer, killer.alwaysRefused() && (len(otherPorts(killer)) > 0 || hasStartedUp(e, pod, killer))
		}
		if !container.Init && !container.Running {
			return failedProbe{}, false // that is reason enough for the pod to be unready
		}
		if len(probes) > 0 {
			failing = append(failing, probes[len(probes)-1]) // the readiness probe, if it has failed
		}
	}
	if undeclared := slices.IndexFunc(failing, func(p failedProbe) bool { return p.alwaysRefused() && len(otherPorts(p)) > 0 }); undeclared >= 0 {
		return failing[undeclared], true
	}
	// Most probes are refused once while a program starts. Of several containers, the events do not tell which still is.
	if len(failing) != 1 {
		return failedProbe{}, false
	}
	return failing[0], failing[0].alwaysRefused() && failing[0].kind != liveness && !e.History().Has(pod.Ref, timeline.Ready)
}

// otherPorts lists the ports that the container declares, if the probe asks none of them.
func otherPorts(probe failedProbe) (declared []int32) {
	for _, port := range probe.container.Ports {
		declared = append(declared, port.ContainerPort)
	}
	if slices.Contains(declared, probe.port()) {
		return nil
	}
	return declared
}

func namePorts(ports []int32) string {
	if len(ports) == 1 {
		return fmt.Sprint("port ", ports[0])
	}
	return "ports " + rules.List(strings.Fields(strings.Trim(fmt.Sprint(ports), "[]")))
}

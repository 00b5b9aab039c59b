package pods

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func probePortClosed() rules.Rule {
	return rules.Rule{
		ID: "probe-port-closed", Severity: result.Error, OfPrograms: true,
		Varies:  "a warning where it is only predicted",
		Cause:   "A container runs, but nothing listens on the port that its probe asks.",
		Engines: probeEngines,
		Fix: "point the probe at the port on which the program listens. The program must listen on every address, not only on localhost. " +
			"If the port is right, read its log to see why it has not opened the port.",
		Find: func(e facts.Step) []rules.Finding {
			var found []rules.Finding
			for _, pod := range podsFailingProbes(e) {
				probe, closed := closedPort(e, pod)
				if !closed || mayAwaitHook(e, pod) {
					continue
				}
				f := rules.About(pod.Subject()).Blocking().Citing(e.ContainerEvents(pod.Ref, probe.container.Name, timeline.Logged)).Citing(probe.failures).
					Say("%s has a container, %s, whose %s asks port %d. Nothing listens there.", e.At(pod.Subject()), probe.container.Name, probe.kind, probe.port())
				if owner, inChart := e.Manifest.Find(pod.Subject()); inChart {
					f = f.At(owner.Ref, probe.field(owner))
				}
				found = append(found, sayingDeclared(f, probe))
			}
			return found
		},
		Predict: func(p facts.Prediction) (found []rules.Finding) {
			rendered := sync.OnceValue(p.Manifest.ByRef)
			for _, probe := range undeclaredPorts(p, intstr.Int) {
				if len(probe.container.Ports) > 0 && !mentionsPort(probe.owner, rendered(), probe.asked.String()) {
					f := rules.About(probe.owner.Ref).At(probe.owner.Ref, probe.field(probe.owner)).
						Say("%s has a container, %s, whose %s asks port %d. Nothing else in its pod or its configuration names that port.",
							facts.At(probe.owner), probe.container.Name, probe.kind, probe.port())
					found = append(found, sayingDeclared(f, probe.failedProbe).Unsettled())
				}
			}
			return found
		},
	}
}

// mentionsPort reports whether anything but a probe tells of a port: the program's arguments, its configuration or another container.
func mentionsPort(owner manifest.Object, rendered map[timeline.Ref]manifest.Object, port string) bool {
	for path, value := range owner.Fields {
		if !strings.Contains(path, "Probe.") && strings.Contains(value, port) {
			return true
		}
	}
	return slices.ContainsFunc(slices.Concat(owner.Needs, owner.ReadsAtStart), func(ref timeline.Ref) bool {
		for _, value := range rendered[ref].Fields {
			if plain, _ := base64.StdEncoding.DecodeString(value); strings.Contains(value, port) || strings.Contains(string(plain), port) {
				return true
			}
		}
		return false
	})
}

func sayingDeclared(f rules.Finding, probe failedProbe) rules.Finding {
	declared := otherPorts(probe)
	if len(declared) == 0 {
		return f
	}
	return f.Say("The container declares only %s.", namePorts(declared)).
		WithFix("point the probe at a port that the container declares, best by the port's name, or have the program listen on port %d.", probe.port())
}

// closedPort finds a probe that still fails, and that has only ever been refused.
func closedPort(e facts.Step, pod state.Object) (failedProbe, bool) {
	for _, container := range pod.Pod.Containers {
		if killer, killed := killedBy(e, pod, container); killed {
			// A program that is killed early may only be slow to open its port.
			return killer, killer.alwaysRefused() && (len(otherPorts(killer)) > 0 || hasStartedUp(e, pod, killer))
		}
		// Most probes are refused once while a program starts, so a container that is ready now does not count.
		if probes := failedProbes(e, pod, container.Name); container.Running && !container.Ready && len(probes) > 0 {
			if probe := probes[len(probes)-1]; probe.kind != liveness && probe.alwaysRefused() {
				return probe, true
			}
		}
	}
	return failedProbe{}, false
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

package pods

import (
	"fmt"
	"slices"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/timeline"
)

const probeEngines = "All. Helm 3 and flux+legacy may still report success: see false-success."

// mayAwaitHook holds if the pod's probes might pass once a post hook had run.
func mayAwaitHook(e facts.Step, pod state.Object) bool {
	hooks, suspects := e.SuspectedDeadlock()
	return len(hooks) > 0 && slices.Contains(suspects, pod.Subject())
}

// hasStartedUp holds if a probe of the container, other than the one that has it killed, has passed.
func hasStartedUp(e facts.Step, pod state.Object, killer facts.FailedProbe) bool {
	return killer.Kind == facts.LivenessProbe && killer.Container.StartupProbe != nil ||
		killer.Container.ReadinessProbe != nil && e.HistoryOf(pod.Ref).Has(pod.Ref, timeline.Ready)
}

// foreseeProbes gives a finding for the first probe of each container that the check objects to.
func foreseeProbes(p facts.Prediction, check func(plannedContainer, facts.Probe) (rules.Finding, bool)) (found []rules.Finding) {
	for _, c := range plannedContainers(p) {
		if !c.owner.StartsPods() {
			continue
		}
		for _, probe := range facts.NetworkProbes(c.Container) {
			if f, objects := check(c, probe); objects {
				found = append(found, f)
				break
			}
		}
	}
	return found
}

func namePorts(ports []int32) string {
	if len(ports) == 1 {
		return fmt.Sprint("port ", ports[0])
	}
	var numbers []string
	for _, port := range ports {
		numbers = append(numbers, fmt.Sprint(port))
	}
	return "ports " + rules.List(numbers)
}

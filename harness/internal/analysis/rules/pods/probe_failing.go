package pods

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func probeFailing() rules.Rule {
	return rules.Rule{
		ID: probeFailingID, Severity: result.Error, OfPrograms: true,
		Varies:  "a warning beside a suspected post-hook-deadlock, and left out beside a proven one; a predicted warning for a liveness probe, which then never runs",
		Cause:   "A container runs, but one of its probes fails, so its pod does not become or stay ready.",
		Engines: probeEngines,
		Fix:     "check the probe's port and path against what the program serves, and read the program's log.",
		Find:    findFailingProbes,
		Predict: foreseeFailingProbes,
	}
}

const probeEngines = "All. Helm 3 and flux+legacy may still report success: see false-success."

func findFailingProbes(e facts.Step) []rules.Finding {
	var found []rules.Finding
	for _, pod := range podsFailingProbes(e) {
		inDeadlock := mayAwaitHook(e, pod)
		if inDeadlock && e.Control == facts.HookCures {
			continue
		}
		failures := e.ProbeFailures(pod.Ref)
		if current := failures.Where(func(event timeline.Event) bool { return !isReady(pod, event.Container) }); len(current) > 0 {
			failures = current
		}
		last := failures[len(failures)-1]
		f := rules.About(pod.Subject()).Citing(failures).
			Say("%s has a container, %s, that fails a probe.", e.At(pod.Subject()), last.Container)
		for _, container := range pod.Pod.Containers {
			if probe, killed := killedBy(e, pod, container); killed {
				f = f.Say("The kubelet kills container %s because its %s fails.", container.Name, probe.kind)
			}
		}
		workload, _ := e.Manifest.Find(pod.Subject())
		probe, wrong := facts.WrongPort(workload, failures)
		if failed := failedProbes(e, pod, last.Container); len(failed) > 0 {
			f = atContainer(e, f, workload.Ref, last.Container, failed[len(failed)-1].kind.field())
		}
		if wrong {
			f = f.Say("The probe asks port %s, which refuses the connection. The container declares %s.", probe.Port, namePorts(probe.Declared))
		}
		if wrong || !killIsNear(e, pod) {
			f = f.Blocking()
		}
		if inDeadlock {
			f = f.As(result.Warning)
		}
		found = append(found, f)
	}
	return found
}

// foreseeFailingProbes finds probes of a port name that means nothing. The kubelet discards their result.
func foreseeFailingProbes(p facts.Prediction) (found []rules.Finding) {
	for _, probe := range undeclaredPorts(p, intstr.String) {
		f := rules.About(probe.owner.Ref).At(probe.owner.Ref, probe.field(probe.owner)).WithFix("give that name to one of the container's ports, or use the port's number.").
			Say("%s has a container, %s, whose %s asks the port named %q. The container has no port of that name.",
				facts.At(probe.owner), probe.container.Name, probe.kind, probe.asked.StrVal)
		if probe.kind == liveness || manifest.RunsToEnd(probe.owner.Ref) || p.Order.IsHook(probe.owner) || p.StaysUnready(probe.owner.Ref) {
			found = append(found, f.As(result.Warning).Say("The kubelet cannot run the probe, so it checks nothing."))
		} else {
			found = append(found, neverStarting(p, f.Say("The kubelet cannot run the probe, so the pod never becomes ready."), probe.owner))
		}
	}
	return found
}

func isReady(pod state.Object, container string) bool {
	return slices.ContainsFunc(pod.Pod.Containers, func(c state.Container) bool { return c.Name == container && c.Ready })
}

// killIsNear holds for a while after a liveness probe first fails. Patience waits for the kill, which tells a more exact cause.
func killIsNear(e facts.Step, pod state.Object) bool {
	const window = 30 // what a probe takes to give up by default
	return slices.ContainsFunc(pod.Pod.Containers, func(c state.Container) bool {
		probes := failedProbes(e, pod, c.Name)
		return c.Exit == nil && !c.Ready && len(probes) > 0 && probes[0].kind == liveness && e.Now-probes[0].failures[0].Seconds < window
	})
}

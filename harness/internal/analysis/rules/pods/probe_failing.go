package pods

import (
	"fmt"
	"slices"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

var probeFailing = rules.Rule{
	ID: "probe-failing", Severity: result.Error, OfPrograms: true,
	Varies:  "a warning beside a suspected post-hook-deadlock, and left out beside a proven one; a predicted warning for a liveness probe, which then never runs",
	Cause:   "A container runs, but one of its probes fails, so its pod does not become or stay ready.",
	Engines: probeEngines,
	Fix:     "check the probe's port and path against what the program serves, and read the program's log.",
	Find: func(e facts.Step, report rules.Report) {
		for _, pod := range e.PodsFailingProbes() {
			if !mayAwaitHook(e, pod) {
				report(explainFailingProbe(e, pod))
			} else if e.Control != facts.HookCures {
				report(explainFailingProbe(e, pod).As(result.Warning))
			}
		}
	},
	Predict: func(p facts.Prediction, report rules.Report) {
		for _, c := range plannedContainers(p) {
			if probe, has := c.firstProbe(func(probe facts.Probe) bool { return probe.Port() == 0 }); has {
				report(explainUnknownPort(p, c, probe))
			}
		}
	},
}

func explainFailingProbe(e facts.Step, pod state.Object) rules.Finding {
	subject, failures := pod.Subject(), e.ProbeSymptoms(pod.Ref)
	if current := failures.Where(func(s facts.Symptom) bool { return !pod.Pod.Container(s.Container).Ready }); len(current) > 0 {
		failures = current
	}
	name := failures[len(failures)-1].Container
	f := rules.About(subject).Citing(failures.Events()).Say("%s has a container, %s, that fails a probe.", e.At(subject), name)
	if failed := e.FailedProbes(pod, name); len(failed) > 0 {
		f = f.At(subject, failed[len(failed)-1].Field())
	}
	for _, container := range pod.Pod.Containers {
		if probe := e.KilledBy(pod, container); probe != nil {
			f = f.Say("The kubelet kills container %s because its %s fails.", container.Name, probe.Kind)
		}
	}
	if failures[len(failures)-1].AsksForLogin() {
		f = f.Say("The program asks the probe for a login.").
			WithFix("point the probe at a path that needs none, give it an Authorization header under httpHeaders, or use a tcpSocket probe.")
	}
	probe, wrong := e.ProbeOfWrongPort(pod)
	if wrong && slices.ContainsFunc(failures, func(s facts.Symptom) bool { return s.Container == probe.Container.Name }) {
		return f.Blocking().Say("The probe asks port %d, which refuses the connection. The container declares %s.",
			probe.Port(), namePorts(probe.OtherPorts()))
	}
	if killIsNear(e, pod) {
		return f
	}
	return f.Blocking()
}

// explainUnknownPort is for a probe of a port name that means nothing. The kubelet discards its result.
func explainUnknownPort(p facts.Prediction, c plannedContainer, probe facts.Probe) rules.Finding {
	f := c.about(probe.PortField).WithFix("give that name to one of the container's ports, or use the port's number.").
		Say("%s has a container, %s, whose %s asks the port named %q. The container has no port of that name.",
			facts.At(c.owner), c.Name, probe.Kind, probe.Asked.StrVal)
	if probe.Kind == facts.LivenessProbe || manifest.RunsToEnd(c.owner.Ref) || p.Order.IsHook(c.owner) || p.StaysUnready(c.owner.Ref) {
		return f.As(result.Warning).Say("The kubelet cannot run the probe, so it checks nothing.")
	}
	return neverStarting(p, f.Say("The kubelet cannot run the probe, so the pod never becomes ready."), c.owner)
}

// killIsNear holds for a while after a liveness probe first fails. Patience waits for the kill, which tells a more exact cause.
func killIsNear(e facts.Step, pod state.Object) bool {
	const window = 30 // what a probe takes to give up by default
	return slices.ContainsFunc(pod.Pod.Containers, func(c state.Container) bool {
		probes := e.FailedProbes(pod, c.Name)
		isFailing := c.Exit == nil && !c.Ready && len(probes) > 0 && probes[0].Kind == facts.LivenessProbe
		return isFailing && e.Now-probes[0].Failures[0].Seconds < window
	})
}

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

// firstProbe finds a probe that passes the test, if the step would start the container.
func (c plannedContainer) firstProbe(test func(facts.Probe) bool) (facts.Probe, bool) {
	if !c.owner.StartsPods() {
		return facts.Probe{}, false
	}
	return lists.First(facts.NetworkProbes(c.Container), test)
}

func namePorts(ports []int32) string {
	if len(ports) == 1 {
		return fmt.Sprint("port ", ports[0])
	}
	return "ports " + rules.List(lists.Map(ports, func(port int32) string { return fmt.Sprint(port) }))
}

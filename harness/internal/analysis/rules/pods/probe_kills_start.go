package pods

import (
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

var probeKillsStart = rules.Rule{
	ID: "probe-kills-start", Severity: result.Error,
	Parent:  "probe-failing",
	Cause:   "A liveness or startup probe has the kubelet kill a container before its program has finished starting.",
	Engines: probeEngines,
	Fix:     "add a startupProbe whose failureThreshold times periodSeconds covers the slowest start. The liveness probe then waits for it.",
	Find: func(e facts.Step, report rules.Report) {
		for _, pod := range e.PodsFailingProbes() {
			if _, closed := closedPort(e, pod); closed || mayAwaitHook(e, pod) {
				continue
			}
			for _, container := range pod.Pod.Containers {
				if probe := e.KilledBy(pod, container); probe != nil && looksLikeSlowStart(e, pod, *probe) {
					report(explainEarlyKill(e, pod, *probe))
				}
			}
		}
	},
}

func explainEarlyKill(e facts.Step, pod state.Object, probe facts.FailedProbe) rules.Finding {
	subject, name := pod.Subject(), probe.Container.Name
	f := rules.About(subject).At(subject, probe.Field()).Blocking().
		Citing(e.ContainerEvents(pod.Ref, name, timeline.Logged, timeline.Restarted)).Citing(probe.Failures.Events()).
		Say("%s has a container, %s, that is killed before it has finished starting: its %s gives up after %.0f to %.0f s.",
			e.At(subject), name, probe.Kind, probe.Allowance(), probe.Allowance()+probe.Period())
	if probe.AlwaysRefused() {
		f = f.Say("Nothing listens on port %d by then. If more time does not help, the program listens on another port.", probe.Port())
	} else {
		f = f.Say("The probe has never passed. If more time does not help, the probe is wrong, or the program waits for something.")
	}
	if probe.Kind == facts.StartupProbe {
		f = f.WithFix("raise the startupProbe's failureThreshold, so that failureThreshold times periodSeconds covers the slowest start.")
	}
	return f
}

func looksLikeSlowStart(e facts.Step, pod state.Object, probe facts.FailedProbe) bool {
	first, last := probe.Failures[0], probe.Failures[len(probe.Failures)-1]
	if probe.Spec == nil || hasStartedUp(e, pod, probe) || last.Probe.WrongRequest {
		return false
	}
	// A probe that passed at first, and failed later, has found a program that hangs.
	starts := e.ContainerEvents(pod.Ref, probe.Container.Name, timeline.Started)
	firstTry := float64(probe.Spec.InitialDelaySeconds) + probe.Period()
	return len(starts) > 0 && first.Seconds-starts[0].Seconds <= firstTry+facts.Settle
}

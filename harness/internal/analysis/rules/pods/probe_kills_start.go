package pods

import (
	"regexp"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func probeKillsStart() rules.Rule {
	return rules.Rule{
		ID: "probe-kills-start", Severity: result.Error,
		Cause:   "A liveness or startup probe has the kubelet kill a container before its program has finished starting.",
		Engines: probeEngines,
		Fix:     "add a startupProbe whose failureThreshold times periodSeconds covers the slowest start. The liveness probe then waits for it.",
		Find: func(e facts.Step) []rules.Finding {
			var found []rules.Finding
			for _, pod := range podsFailingProbes(e) {
				if _, closed := closedPort(e, pod); closed || mayAwaitHook(e, pod) {
					continue
				}
				for _, container := range pod.Pod.Containers {
					if probe, killed := killedBy(e, pod, container); killed && looksLikeSlowStart(e, pod, probe) {
						found = append(found, explainEarlyKill(e, pod, probe))
					}
				}
			}
			return found
		},
	}
}

func explainEarlyKill(e facts.Step, pod state.Object, probe failedProbe) rules.Finding {
	spec := probe.spec()
	f := rules.About(pod.Subject()).Blocking().Citing(e.ContainerEvents(pod.Ref, probe.container.Name, timeline.Logged, timeline.Restarted)).Citing(probe.failures).
		Say("%s has a container, %s, that is killed before it has finished starting: its %s gives up after %.0f to %.0f s.",
			e.At(pod.Subject()), probe.container.Name, probe.kind, probe.allowance(), probe.allowance()+probePeriod(spec))
	f = atContainer(e, f, pod.Subject(), probe.container.Name, probe.kind.field())
	if probe.alwaysRefused() {
		f = f.Say("Nothing listens on port %d by then. If more time does not help, the program listens on another port.", probe.port())
	} else {
		f = f.Say("The probe has never passed. If more time does not help, the probe is wrong, or the program waits for something.")
	}
	if probe.kind == startup {
		f = f.WithFix("raise the startupProbe's failureThreshold, so that failureThreshold times periodSeconds covers the slowest start.")
	}
	return f
}

// wrongRequest matches the failures that more time would not cure: a wrong path or scheme, missing credentials, or a missing command.
var wrongRequest = regexp.MustCompile(`statuscode: 4\d\d|HTTP response to HTTPS client|not found`)

func looksLikeSlowStart(e facts.Step, pod state.Object, probe failedProbe) bool {
	if probe.spec() == nil || hasStartedUp(e, pod, probe) || wrongRequest.MatchString(probe.failures[len(probe.failures)-1].Message) {
		return false
	}
	// A probe that passed at first, and failed later, has found a program that hangs.
	starts := e.ContainerEvents(pod.Ref, probe.container.Name, timeline.Started)
	firstProbe := float64(probe.spec().InitialDelaySeconds) + probePeriod(probe.spec())
	return len(starts) > 0 && probe.failures[0].Seconds-starts[0].Seconds <= firstProbe+facts.Settle
}

// hasStartedUp holds if a probe of the container, other than the one that has it killed, has passed.
func hasStartedUp(e facts.Step, pod state.Object, killer failedProbe) bool {
	return killer.kind == liveness && killer.container.StartupProbe != nil ||
		killer.container.ReadinessProbe != nil && e.History().Has(pod.Ref, timeline.Ready)
}

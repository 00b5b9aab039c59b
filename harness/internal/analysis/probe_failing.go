package analysis

import (
	"fmt"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/chart/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func probeFailing() Rule {
	return Rule{
		ID: "probe-failing", Severity: result.Error,
		Varies:  "a warning beside a suspected post-hook-deadlock, and left out beside a proven one",
		Cause:   "A container runs, but its probe fails, so its pod never becomes ready.",
		Engines: "All. Helm 3 and flux+legacy may report success all the same: see false-success.",
		Fix:     "check the probe's port and path against what the program serves, and read the program's log.",
		find:    findFailingProbes,
	}
}

func findFailingProbes(e Evidence) []finding {
	if e.ok() {
		return nil // a slow start
	}
	hooks, suspects := e.suspectedDeadlock()
	var found []finding
	for _, pod := range e.unreadyPods() {
		failures := e.probeFailures(pod.Ref)
		inDeadlock := len(hooks) > 0 && slices.Contains(suspects, pod.Subject())
		if _, crashes := e.crashed(pod); crashes || len(failures) == 0 || inDeadlock && e.Control == HookCures {
			continue
		}
		f := about(pod.Subject()).blocking().citing(failures).
			say("%s has a pod that is not ready: container %s fails a probe.", e.at(pod.Subject()), failures[0].Container)
		workload, _ := e.Manifest.Find(pod.Subject())
		if probe, wrong := wrongPort(workload, failures); wrong {
			declared := strings.Trim(fmt.Sprint(probe.Declared), "[]")
			f = f.say("The probe asks port %s, which refuses it; the container declares port %s.", probe.Port, declared).
				fix("point the probes at port %d, best by the port's name.", probe.Declared[0])
		}
		if inDeadlock {
			f = f.as(result.Warning)
		}
		found = append(found, f)
	}
	return found
}

func (e Evidence) probeFailures(pod timeline.Ref) timeline.Timeline {
	return e.history().Where(func(event timeline.Event) bool {
		return event.Object == pod && event.Verb == timeline.Warned && event.Reason == "Unhealthy"
	})
}

// wrongPort finds a probe that was refused on a port that its container does not declare.
func wrongPort(workload manifest.Object, failures timeline.Timeline) (manifest.Probe, bool) {
	for _, probe := range workload.Probes {
		refused := func(event timeline.Event) bool {
			return event.Container == probe.Container && strings.HasPrefix(event.Message, probe.Type) && strings.Contains(event.Message, "connection refused")
		}
		if len(probe.Declared) > 0 && slices.ContainsFunc(failures, refused) {
			return probe, true
		}
	}
	return manifest.Probe{}, false
}

// probesWrongPort holds if a wrong port explains the pod, unless a control run has shown that a hook opens that port.
func (e Evidence) probesWrongPort(workload manifest.Object, pod timeline.Ref) bool {
	_, wrong := wrongPort(workload, e.probeFailures(pod))
	return wrong && e.Control != HookCures
}

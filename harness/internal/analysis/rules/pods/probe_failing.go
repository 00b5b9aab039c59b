package pods

import (
	"fmt"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/analysis/evidence"
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/result"
)

func probeFailing() rules.Rule {
	return rules.Rule{
		ID: "probe-failing", Severity: result.Error,
		Varies:  "a warning beside a suspected post-hook-deadlock, and left out beside a proven one",
		Cause:   "A container runs, but its probe fails, so its pod never becomes ready.",
		Engines: "All. Helm 3 and flux+legacy may report success all the same: see false-success.",
		Fix:     "check the probe's port and path against what the program serves, and read the program's log.",
		Find:    findFailingProbes,
	}
}

func findFailingProbes(e evidence.Evidence) []rules.Finding {
	if e.OK() {
		return nil // a slow start
	}
	hooks, suspects := e.SuspectedDeadlock()
	var found []rules.Finding
	for _, pod := range e.UnreadyPods() {
		failures := e.ProbeFailures(pod.Ref)
		inDeadlock := len(hooks) > 0 && slices.Contains(suspects, pod.Subject())
		if _, crashes := crashed(e, pod); crashes || len(failures) == 0 || inDeadlock && e.Control == evidence.HookCures {
			continue
		}
		f := rules.About(pod.Subject()).Blocking().Citing(failures).
			Say("%s has a pod that is not ready: container %s fails a probe.", e.At(pod.Subject()), failures[0].Container)
		workload, _ := e.Manifest.Find(pod.Subject())
		if probe, wrong := evidence.WrongPort(workload, failures); wrong {
			declared := strings.Trim(fmt.Sprint(probe.Declared), "[]")
			f = f.Say("The probe asks port %s, which refuses it; the container declares port %s.", probe.Port, declared).
				WithFix("point the probes at port %d, best by the port's name.", probe.Declared[0])
		}
		if inDeadlock {
			f = f.As(result.Warning)
		}
		found = append(found, f)
	}
	return found
}

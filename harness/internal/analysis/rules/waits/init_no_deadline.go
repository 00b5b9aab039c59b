package waits

import (
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func initNoDeadline() rules.Rule {
	return rules.Rule{
		ID: "init-no-deadline", Severity: result.Warning,
		Cause:   "A blocked init container keeps trying and never gives up, so its pod shows no failure.",
		Engines: "All. Helm 4, Flux and Argo CD fail at a Deployment's progressDeadlineSeconds; Helm 3 ignores it.",
		Fix: "give the init container a time-out, and the Deployment a progressDeadlineSeconds. " +
			"activeDeadlineSeconds works in neither place.",
		Find: func(e facts.Step) (found []rules.Finding) {
			for _, w := range e.Waits() {
				owner, _ := e.Live.Find(w.Pod.Owner)
				bounded := w.Pod.Deadline > 0 || owner.Deadline > 0 && float64(owner.Deadline) < e.Timeout
				if !w.IsBlockedInit() || w.Container.Exit != nil || bounded {
					continue
				}
				f := rules.About(w.Pod.Subject()).Citing(e.ContainerEvents(w.Pod.Ref, w.Container.Name, timeline.Started))
				found = append(found, f.Say("Init container %s of %s has never given up, and no deadline falls before the engine's time-out.",
					w.Container.Name, e.At(w.Pod.Subject())))
			}
			return found
		},
	}
}

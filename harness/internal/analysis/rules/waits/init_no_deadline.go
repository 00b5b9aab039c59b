package waits

import (
	"github.com/seatrial/seatrial/harness/internal/analysis/evidence"
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func initNoDeadline() rules.Rule {
	return rules.Rule{
		ID: "init-no-deadline", Severity: result.Warning,
		Cause:   "A blocked init container keeps trying and never gives up, so its pod shows no failure.",
		Engines: "All. Helm 4, Flux and Argo CD fail at a Deployment's progressDeadlineSeconds; Helm 3 ignores it.",
		Fix:     "give the gate a time-out, and the Deployment a progressDeadlineSeconds. activeDeadlineSeconds works in neither place.",
		Find: func(e evidence.Evidence) []rules.Finding {
			var found []rules.Finding
			for _, g := range gates(e) {
				owner, _ := e.Live.Find(g.pod.Owner)
				bounded := g.pod.Deadline > 0 || owner.Deadline > 0 && float64(owner.Deadline) < e.Timeout
				if g.container.Exit == nil && !bounded {
					found = append(found, rules.About(g.pod.Subject()).Citing(e.ContainerEvents(g.pod.Ref, g.container.Name, timeline.Started)).
						Say("Init container %s of %s has never given up, and no deadline falls before the engine's time-out.", g.container.Name, e.At(g.pod.Subject())))
				}
			}
			return found
		},
	}
}

package pods

import (
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/result"
)

var clusterTooSmall = rules.Rule{
	ID: "cluster-too-small", Severity: result.Inconclusive, Varies: "an error on a live release",
	Cause:   "A pod is pending only because this cluster has too few nodes, or no node with the labels or resources that the pod asks for.",
	Engines: "All.",
	Fix:     "add nodes with --nodes, or describe the nodes that the pod needs with --kind-config.",
	Find: func(e facts.Step) (found []rules.Finding) {
		for _, symptom := range e.Unschedulable() {
			subject, reasons := symptom.Subject(), symptom.Unschedulable
			f := rules.About(subject).Blocking().Quoting(symptom.String()).
				Say("%s has a pod that fits no node of this cluster.", e.At(subject))
			if reasons.KeptApartBy != "" {
				f = f.Say("It cannot share a node with the pods that run, because of %s.", reasons.KeptApartBy)
			}
			switch live, _ := e.Live.Find(subject); {
			case e.Record != nil:
				f = f.As(result.Error).WithFix("add a node that fits the pod, or relax what the scheduler's message names: " +
					"its requests, node selector, affinity or host ports.")
			case !reasons.WantsMoreNodes:
				f = f.WithFix("give the nodes the labels that the pod asks for with --kind-config, or add nodes with --nodes.")
			case live.Workload != nil:
				f = f.WithFix("try --nodes %d: one for each replica, and one for a rolling update.", live.Workload.Desired+1)
			}
			found = append(found, f)
		}
		return found
	},
}

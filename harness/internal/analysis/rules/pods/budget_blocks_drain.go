package pods

import (
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/seatrial/seatrial/harness/internal/analysis/evidence"
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/chart/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func budgetBlocksDrain() rules.Rule {
	return rules.Rule{
		ID: "budget-blocks-drain", Severity: result.Warning, Refines: []string{rules.Unexplained},
		Varies:  "a note if the budget says maxUnavailable: 0, which is plainly meant",
		Cause:   "A PodDisruptionBudget allows no eviction even when every replica is ready, so a node that runs one of the pods cannot be drained.",
		Engines: "None is held up. A rollout deletes pods and does not evict them, so it ignores the budget.",
		Fix:     "run more replicas than minAvailable, or use maxUnavailable: 1, or render the budget only for two or more replicas.",
		Find: func(e evidence.Evidence) []rules.Finding {
			if !e.OK() {
				return nil // beside a hang, it would be taken for the cause
			}
			var found []rules.Finding
			for _, b := range budgets(e) {
				replicas, workloads := selectedReplicas(e, b)
				if replicas == 0 || allowedEvictions(b, replicas) > 0 {
					continue
				}
				f := rules.About(append([]timeline.Ref{b.Ref}, workloads...)...).
					Say("%s allows no pod of %s to be evicted, even with %d of %[3]d ready.", evidence.At(b.Object), rules.List(workloads), replicas).
					Say("That does not block a rollout, but it blocks kubectl drain and the upgrade of a node.")
				if b.spec.MaxUnavailable != nil {
					f = f.As(result.Info).WithFix("if nodes must drain unattended, set maxUnavailable: 1.")
				}
				found = append(found, f)
			}
			return found
		},
	}
}

// selectedReplicas is zero if the number of pods depends on the cluster, or if an autoscaler is yet to add some.
func selectedReplicas(e evidence.Evidence, b budget) (replicas int, workloads []timeline.Ref) {
	for _, object := range b.selects {
		live, _ := e.Live.Find(object.Ref)
		if live.Workload == nil {
			continue
		}
		if object.Ref.Kind() == "DaemonSet" || live.Workload.Desired < minReplicas(e, object.Ref) {
			return 0, nil
		}
		replicas, workloads = replicas+int(live.Workload.Desired), append(workloads, object.Ref)
	}
	return replicas, workloads
}

// minReplicas is the fewest that the chart's autoscaler gives the workload, or zero.
func minReplicas(e evidence.Evidence, workload timeline.Ref) int32 {
	for _, object := range e.Manifest {
		// Every version of the API spells these two fields alike.
		autoscaler, _ := manifest.As[autoscalingv1.HorizontalPodAutoscaler](object, "HorizontalPodAutoscaler")
		if target := autoscaler.Spec.ScaleTargetRef; timeline.NewRef(target.Kind, target.Name) == manifest.Short(workload) {
			return ptr.Deref(autoscaler.Spec.MinReplicas, 1)
		}
	}
	return 0
}

// allowedEvictions counts as Kubernetes does, which rounds both percentages up. The API server has refused one that cannot be scaled.
func allowedEvictions(b budget, replicas int) int {
	if b.spec.MaxUnavailable != nil {
		unavailable, _ := intstr.GetScaledValueFromIntOrPercent(b.spec.MaxUnavailable, replicas, true)
		return unavailable
	}
	available, _ := intstr.GetScaledValueFromIntOrPercent(b.spec.MinAvailable, replicas, true)
	return replicas - available
}

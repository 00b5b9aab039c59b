package pods

import (
	"k8s.io/utils/ptr"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

var budgetBlocksDrain = rules.Rule{
	ID: "budget-blocks-drain", Severity: result.Warning,
	Varies:  "a note if the budget says maxUnavailable: 0, which is plainly meant",
	Cause:   "A PodDisruptionBudget allows no eviction even when every replica is ready, so a node that runs one of the pods cannot be drained.",
	Engines: "None is held up. A rollout deletes pods and does not evict them, so it ignores the budget.",
	Fix:     "run more replicas than minAvailable, or use maxUnavailable: 1, or render the budget only for two or more replicas.",
	Find: func(e facts.Step) []rules.Finding {
		if !e.OK() {
			return nil // beside a hang, it would be taken for the cause
		}
		return blockedDrains(e, e.Live.Has, func(workload manifest.Object, _ int32) (int32, bool) {
			live, _ := e.Live.Find(workload.Ref)
			return ptr.Deref(live.Workload, state.Workload{}).Desired, live.Workload != nil
		})
	},
	Predict: func(p facts.Prediction) []rules.Finding {
		always := func(timeline.Ref) bool { return true }
		return blockedDrains(p.Step, always, func(workload manifest.Object, fewest int32) (int32, bool) {
			return max(facts.ReplicasOf(workload), fewest), manifest.IsWorkload(workload.Ref) && p.Order.IsOrdinary(workload)
		})
	},
}

// replicaCount gives the replicas of an object, if it is a workload. Fewest is the minimum of its autoscaler, or zero.
type replicaCount func(object manifest.Object, fewest int32) (replicas int32, isWorkload bool)

func blockedDrains(e facts.Step, exists func(timeline.Ref) bool, count replicaCount) (found []rules.Finding) {
	if len(e.Budgets()) == 0 {
		return nil
	}
	scalers := facts.Scalers(e.Manifest)
	for _, b := range e.Budgets() {
		replicas, workloads := selectedReplicas(b, scalers, count)
		if replicas == 0 || b.AllowedEvictions(replicas) > 0 || !exists(b.Ref) {
			continue
		}
		f := aboutBudget(b, workloads).
			Say("%s allows no pod of %s to be evicted, even with %d of %[3]d ready.", facts.At(b.Object), rules.List(workloads), replicas).
			Say("That does not block a rollout, but it blocks kubectl drain and the upgrade of a node.")
		if b.Spec.MaxUnavailable != nil {
			f = f.As(result.Info).WithFix("if nodes must drain unattended, set maxUnavailable: 1.")
		}
		found = append(found, f)
	}
	return found
}

// selectedReplicas is zero if the number of pods depends on the cluster, or if an autoscaler is yet to add some.
func selectedReplicas(b facts.Budget, scalers map[timeline.Ref]manifest.Object, count replicaCount) (total int, of []timeline.Ref) {
	for _, object := range b.Selects {
		fewest := facts.MinReplicas(scalers[manifest.Short(object.Ref)])
		desired, isWorkload := count(object, fewest)
		if !isWorkload {
			continue
		}
		if object.Ref.Kind() == "DaemonSet" || desired < fewest {
			return 0, nil
		}
		total, of = total+int(desired), append(of, object.Ref)
	}
	return total, of
}

// aboutBudget starts a finding that points to the budget's number.
func aboutBudget(b facts.Budget, selected []timeline.Ref) rules.Finding {
	field := "spec.minAvailable"
	if b.Spec.MaxUnavailable != nil {
		field = "spec.maxUnavailable"
	}
	return rules.About(append([]timeline.Ref{b.Ref}, selected...)...).At(b.Ref, field)
}

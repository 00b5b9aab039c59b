package pods

import (
	"cmp"
	"strconv"

	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func budgetBlocksDrain() rules.Rule {
	return rules.Rule{
		ID: "budget-blocks-drain", Severity: result.Warning,
		Varies:  "a note if the budget says maxUnavailable: 0, which is plainly meant",
		Cause:   "A PodDisruptionBudget allows no eviction even when every replica is ready, so a node that runs one of the pods cannot be drained.",
		Engines: "None is held up. A rollout deletes pods and does not evict them, so it ignores the budget.",
		Fix:     "run more replicas than minAvailable, or use maxUnavailable: 1, or render the budget only for two or more replicas.",
		Find: func(e facts.Step) []rules.Finding {
			if !e.OK() {
				return nil // beside a hang, it would be taken for the cause
			}
			return blockedDrains(budgets(e), e.Manifest, func(workload manifest.Object, _ int32) (int32, bool) {
				live, _ := e.Live.Find(workload.Ref)
				return ptr.Deref(live.Workload, state.Workload{}).Desired, live.Workload != nil
			})
		},
		Predict: func(p facts.Prediction) []rules.Finding {
			return blockedDrains(plannedBudgets(p), p.Manifest, func(workload manifest.Object, fewest int32) (int32, bool) {
				return max(plannedReplicas(workload), fewest), manifest.IsWorkload(workload.Ref)
			})
		},
	}
}

// replicaCount gives the replicas of an object, if it is a workload. Fewest is the minimum of its autoscaler, or zero.
type replicaCount func(object manifest.Object, fewest int32) (replicas int32, isWorkload bool)

func blockedDrains(all []budget, objects manifest.Manifest, count replicaCount) (found []rules.Finding) {
	if len(all) == 0 {
		return nil
	}
	fewest := minReplicas(objects)
	for _, b := range all {
		replicas, workloads := selectedReplicas(b, fewest, count)
		if replicas == 0 || allowedEvictions(b, replicas) > 0 {
			continue
		}
		f := b.about(workloads).
			Say("%s allows no pod of %s to be evicted, even with %d of %[3]d ready.", facts.At(b.Object), rules.List(workloads), replicas).
			Say("That does not block a rollout, but it blocks kubectl drain and the upgrade of a node.")
		if b.spec.MaxUnavailable != nil {
			f = f.As(result.Info).WithFix("if nodes must drain unattended, set maxUnavailable: 1.")
		}
		found = append(found, f)
	}
	return found
}

// selectedReplicas is zero if the number of pods depends on the cluster, or if an autoscaler is yet to add some.
func selectedReplicas(b budget, fewest map[timeline.Ref]int32, count replicaCount) (replicas int, workloads []timeline.Ref) {
	for _, object := range b.selects {
		desired, isWorkload := count(object, fewest[manifest.Short(object.Ref)])
		if !isWorkload {
			continue
		}
		if object.Ref.Kind() == "DaemonSet" || desired < fewest[manifest.Short(object.Ref)] {
			return 0, nil
		}
		replicas, workloads = replicas+int(desired), append(workloads, object.Ref)
	}
	return replicas, workloads
}

// minReplicas maps each workload that the chart autoscales to the fewest replicas that it then has.
func minReplicas(objects manifest.Manifest) map[timeline.Ref]int32 {
	fewest := map[timeline.Ref]int32{}
	for workload, scaler := range facts.Scalers(objects) {
		// KEDA spells it otherwise.
		least, _ := strconv.ParseInt(cmp.Or(scaler.Fields["spec.minReplicas"], scaler.Fields["spec.minReplicaCount"]), 10, 32)
		fewest[workload] = int32(least)
	}
	return fewest
}

// plannedReplicas is what a rendered workload asks for, or the default.
func plannedReplicas(workload manifest.Object) int32 {
	replicas, err := strconv.ParseInt(workload.Fields["spec.replicas"], 10, 32)
	if err != nil {
		return 1
	}
	return int32(replicas)
}

// allowedEvictions counts as Kubernetes does, which rounds both percentages up. The API server has refused one that cannot be scaled.
func allowedEvictions(b budget, replicas int) int {
	if b.spec.MaxUnavailable != nil {
		unavailable, _ := intstr.GetScaledValueFromIntOrPercent(b.spec.MaxUnavailable, replicas, true)
		return unavailable
	}
	if b.spec.MinAvailable == nil {
		return replicas
	}
	available, _ := intstr.GetScaledValueFromIntOrPercent(b.spec.MinAvailable, replicas, true)
	return replicas - available
}

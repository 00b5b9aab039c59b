package pods

import (
	"slices"

	"k8s.io/utils/ptr"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/engine/lifecycle"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

var budgetNotComputed = rules.Rule{
	ID: "budget-not-computed", Severity: result.Error,
	Varies: "a warning unless Argo CD fails on it",
	Cause: "A PodDisruptionBudget with maxUnavailable or a percentage selects pods that have no number of replicas, such as those of a Job or a DaemonSet. " +
		"Kubernetes cannot compute the budget, and allows no eviction.",
	Engines: "Argo CD reports the application as Degraded. Helm and Flux report success.",
	Fix:     "narrow the budget's selector so that it leaves those pods out, or give minAvailable as a whole number.",
	Find: func(e facts.Step, report rules.Report) {
		hasPod := func(owner manifest.Object) bool { // one that has ended counts too
			return slices.ContainsFunc(e.Live, func(o state.Object) bool { return o.Pod != nil && o.Owner == owner.Ref })
		}
		for _, b := range e.Budgets() {
			warnings := e.SymptomsOf(b.Ref).Where(func(s facts.Symptom) bool { return s.UncountedPods })
			if len(warnings) == 0 || !e.Live.Has(b.Ref) {
				continue
			}
			// The warning outlasts the pods that caused it, and a change that corrected the budget.
			if owners := uncounted(b, hasPod); len(owners) > 0 {
				fails := e.Order.JudgesHealth && e.Refused()
				report(explainUncounted(b, owners, fails).Citing(warnings.Events()))
			}
		}
	},
	Predict: func(p facts.Prediction, report rules.Report) {
		// The pods of the others come later, or may have gone.
		hasPods := func(o manifest.Object) bool {
			return o.Ref.Kind() == "DaemonSet" && o.PodSpec() != nil && !facts.SelectsNodes(o.PodSpec())
		}
		for _, b := range p.Budgets() {
			if owners := uncounted(b, p.Order.IsOrdinary); len(owners) > 0 {
				fails := p.Semantics.Wait == lifecycle.HealthWait && slices.ContainsFunc(owners, hasPods)
				report(explainUncounted(b, owners, fails))
			}
		}
	},
}

// uncounted lists the objects that pass the test, whose replicas the budget needs, and that have no scale subresource.
func uncounted(b facts.Budget, keep func(manifest.Object) bool) manifest.Manifest {
	return lists.Filter(b.Selects, func(o manifest.Object) bool {
		return b.NeedsCount() && slices.Contains([]string{"DaemonSet", "Job", "CronJob"}, o.Ref.Kind()) && keep(o)
	})
}

func explainUncounted(b facts.Budget, owners manifest.Manifest, engineFails bool) rules.Finding {
	f := aboutBudget(b, owners.Refs()).
		Say("%s selects the pods of %s, for which Kubernetes has no number of replicas.", facts.At(b.Object), rules.List(owners.Refs())).
		Say("The budget cannot be computed, so it allows no eviction, and Argo CD reports it as Degraded.")
	if engineFails {
		return f
	}
	return f.As(result.Warning)
}

var budgetBlocksDrain = rules.Rule{
	ID: "budget-blocks-drain", Severity: result.Warning,
	Varies:  "a note if the budget says maxUnavailable: 0, which is plainly meant",
	Cause:   "A PodDisruptionBudget allows no eviction even when every replica is ready, so a node that runs one of the pods cannot be drained.",
	Engines: "None is held up. A rollout deletes pods and does not evict them, so it ignores the budget.",
	Fix:     "run more replicas than minAvailable, or use maxUnavailable: 1, or render the budget only for two or more replicas. With one replica, a drain then stops the only pod.",
	Find: func(e facts.Step, report rules.Report) {
		if !e.OK() {
			return // beside a hang, it would be taken for the cause
		}
		replicas := func(workload manifest.Object, _ int32) (int32, bool) {
			live, _ := e.Live.Find(workload.Ref)
			return ptr.Deref(live.Workload, state.Workload{}).Desired, live.Workload != nil
		}
		blockedDrains(e, e.Live.Has, replicas, report)
	},
	Predict: func(p facts.Prediction, report rules.Report) {
		replicas := func(workload manifest.Object, fewest int32) (int32, bool) {
			return max(facts.ReplicasOf(workload), fewest), manifest.IsWorkload(workload.Ref) && p.Order.IsOrdinary(workload)
		}
		blockedDrains(p.Step, func(timeline.Ref) bool { return true }, replicas, report)
	},
}

// replicaCount gives the replicas of an object, if it is a workload. Fewest is the minimum of its autoscaler, or zero.
type replicaCount func(object manifest.Object, fewest int32) (replicas int32, isWorkload bool)

func blockedDrains(e facts.Step, exists func(timeline.Ref) bool, count replicaCount, report rules.Report) {
	if len(e.Budgets()) == 0 {
		return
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
		report(f)
	}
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

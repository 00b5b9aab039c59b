package pods

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/result"
)

var clusterTooSmall = rules.Rule{
	ID: "cluster-too-small", Severity: result.Inconclusive, Varies: "an error on a live release",
	Cause:   "A pod is pending only because this cluster has too few nodes, or no node with the labels or resources that the pod asks for.",
	Engines: "All.",
	Fix:     "add nodes with --nodes, or describe the nodes that the pod needs with --kind-config.",
	Find: func(e facts.Step, report rules.Report) {
		for _, symptom := range e.Unschedulable() {
			subject, reasons := symptom.Subject(), symptom.Unschedulable
			f := rules.About(subject).Blocking().Quoting(symptom.String()).
				Say("%s has a pod that fits no node of this cluster.", e.At(subject))
			if reasons.KeptApartBy != "" {
				f = f.Say("It cannot share a node with the pods that run, because of %s.", reasons.KeptApartBy)
			}
			f, oversized := sayingDemands(e, f, symptom)
			switch live, _ := e.Live.Find(subject); {
			case oversized && e.Record == nil:
				f = f.WithFix("if the request is a mistake, such as a missing unit, correct it. " +
					"Otherwise lower it in the values for this test, or use larger nodes. More nodes of this size do not help.")
			case e.Record != nil:
				f = f.As(result.Error).WithFix("add a node that fits the pod, or relax what the scheduler's message names: " +
					"its requests, node selector, affinity or host ports.")
			case !reasons.WantsMoreNodes:
				f = f.WithFix("give the nodes the labels that the pod asks for with --kind-config, or add nodes with --nodes.")
			case live.Workload != nil:
				f = f.WithFix("try --nodes %d: one for each replica, and one for a rolling update.", live.Workload.Desired+1)
			}
			report(f)
		}
	},
}

// sayingDemands holds what the pod asks for against what the nodes have. It is oversized if even an empty node could not take it.
func sayingDemands(e facts.Step, f rules.Finding, symptom facts.Symptom) (_ rules.Finding, oversized bool) {
	pod, _ := e.Live.Find(symptom.Object)
	owner, _ := e.Rendered(symptom.Subject())
	unplaced := ptr.Deref(pod.Pod.Unplaced, state.Unplaced{})
	for _, name := range symptom.Unschedulable.Insufficient {
		request, isKnown := unplaced.Requests[name]
		if !isKnown {
			continue
		}
		f = f.At(owner.Ref, facts.LargestRequestField(owner, name))
		switch most, asked := unplaced.Allocatable[name], amountOf(name, request); {
		case unplaced.Allocatable == nil:
			f = f.Say("It requests %s of %s, which is more than any node has left.", asked, name)
		case request.Cmp(most) > 0:
			f, oversized = f.Say("It requests %s of %s, and the largest node has %s.", asked, name, amountOf(name, most)), true
		default:
			f = f.Say("It requests %s of %s. The largest node has %s, but other pods have requested too much of that.", asked, name, amountOf(name, most))
		}
	}
	if spec := owner.PodSpec(); symptom.Unschedulable.Unselected && spec != nil && len(spec.NodeSelector) > 0 {
		f = f.At(owner.Ref, owner.PodField("nodeSelector")).Say("Its nodeSelector asks for %s.", labels.Set(spec.NodeSelector))
	} else if symptom.Unschedulable.Unselected {
		f = f.At(owner.Ref, owner.PodField("affinity.nodeAffinity"))
	}
	return f, oversized
}

// amountOf rounds a node's memory, which it gives in Ki, so that it can be compared with a request.
func amountOf(name corev1.ResourceName, amount resource.Quantity) string {
	const gibibyte = 1 << 30
	if name != corev1.ResourceCPU && amount.Value() > gibibyte && strings.HasSuffix(amount.String(), "Ki") {
		return fmt.Sprintf("%.1fGi", float64(amount.Value())/gibibyte)
	}
	return amount.String()
}

var rolloutNeedsSpareNode = rules.Rule{
	ID: "rollout-needs-spare-node", Severity: result.Inconclusive, OfPrograms: true, Varies: "an error on a live release, and info where it is only predicted",
	Parent: "cluster-too-small",
	Cause: "Anti-affinity or a host port keeps a Deployment's new pod off the nodes of its old pods, and the rolling update stops no old pod until a new one is ready. " +
		"The rollout hangs on any cluster that the replicas fill, and works on a larger one.",
	Engines: everyEngineWaits,
	Fix:     "if a replica may be down during an update, set maxUnavailable: 1 under strategy.rollingUpdate. With one replica Helm 3 then waits for no pod, so use the strategy Recreate, and patch a live Deployment to that first. Otherwise the cluster needs room for one more pod.",
	Find: func(e facts.Step, report rules.Report) {
		for _, symptom := range e.Unschedulable() {
			deployment, _ := e.Rendered(symptom.Subject())
			live, _ := e.Live.Find(symptom.Subject())
			separator := symptom.Unschedulable.KeptApartBy
			if separator == "" || !isSurging(deployment, live.Workload) {
				continue
			}
			f := rules.About(deployment.Ref).At(deployment.Ref, "spec.strategy").Blocking().Quoting(symptom.String()).
				Say("%s cannot finish its rollout: %s keeps the new pod off every node.", facts.At(deployment), separator).
				Say(makesNoWay)
			if e.Record != nil {
				f = f.As(result.Error)
			} else if !slices.ContainsFunc(facts.RequiredAntiAffinity(deployment), isWiderThanNode) {
				f = f.Say("With a spare node it would finish: try --nodes %d.", live.Workload.Desired+1)
			}
			report(f)
		}
	},
	Predict: func(p facts.Prediction, report rules.Report) {
		for _, u := range p.Updates() {
			if u.New.Ref.Kind() != "Deployment" || !u.New.StartsPods() {
				continue
			}
			if separator := facts.SeparatorOf(u.Old, u.New); separator != "" && surges(u) {
				f := rules.About(u.New.Ref).At(u.New.Ref, "spec.strategy").As(result.Info).
					Say("%s can finish its rollout only with room for %d pods: %s keeps the new pod away from the old ones.",
						facts.At(u.New), facts.ReplicasOf(u.New)+1, separator)
				report(f.Say(makesNoWay).Unsettled())
			}
		}
	},
}

const makesNoWay = "Its maxUnavailable comes to 0, so no old pod makes way until a new one is ready."

// isSurging holds for a Deployment whose rollout waits for one pod beyond its replicas.
// With fewer ready pods than replicas, there is no room for the replicas themselves.
func isSurging(deployment manifest.Object, live *state.Workload) bool {
	return live.IsReady() && live.IsRollingOut() && facts.MustSurge(deployment, live.Desired)
}

// surges holds for an update that would start such a rollout.
func surges(u *facts.Change) bool {
	return facts.MustSurge(u.New, facts.ReplicasOf(u.New)) && len(u.Changed("spec.template.")) > 0
}

func isWiderThanNode(term corev1.PodAffinityTerm) bool {
	return term.TopologyKey != corev1.LabelHostname
}

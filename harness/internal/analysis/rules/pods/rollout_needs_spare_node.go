package pods

import (
	"regexp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// keptApart holds the scheduler's words for pods that must not share a node.
var keptApart = regexp.MustCompile(`(anti-affinity)|have free ports`)

func rolloutNeedsSpareNode() rules.Rule {
	return rules.Rule{
		ID: "rollout-needs-spare-node", Severity: result.Inconclusive, OfPrograms: true, Varies: "an error on a live release, and info where it is only predicted",
		Cause: "Anti-affinity or a host port keeps a Deployment's new pod off the nodes of its old pods, and the rolling update stops no old pod until a new one is ready. " +
			"The rollout hangs on any cluster that the replicas fill, and works on a larger one.",
		Engines: everyEngineWaits,
		Fix:     "if a replica may be down during an update, set maxUnavailable: 1 under strategy.rollingUpdate. Otherwise the cluster needs room for one more pod.",
		Find: func(e facts.Step) []rules.Finding {
			var found []rules.Finding
			for _, refusal := range e.Unschedulable() {
				deployment, _ := e.Manifest.Find(refusal.Subject())
				live, _ := e.Live.Find(refusal.Subject())
				match := keptApart.FindStringSubmatch(refusal.Message)
				// With fewer ready pods than replicas, the cluster is too small for the replicas themselves.
				if match == nil || !live.Workload.IsReady() || !live.Workload.IsRollingOut() || !deployment.MustSurge(live.Workload.Desired) {
					continue
				}
				f := rules.About(deployment.Ref).At(deployment.Ref, "spec.strategy").Blocking().Citing(timeline.Timeline{refusal.Event}).
					Say("%s cannot finish its rollout: %s keeps the new pod off every node.", facts.At(deployment), nameObstacle(match)).
					Say(makesNoWay)
				if e.Record != nil {
					f = f.As(result.Error)
				} else if spreadsByNode(deployment) {
					f = f.Say("With a spare node it would finish: try --nodes %d.", live.Workload.Desired+1)
				}
				found = append(found, f)
			}
			return found
		},
		Predict: func(p facts.Prediction) (found []rules.Finding) {
			for _, u := range p.Updates() {
				deployment, replicas := u.New, plannedReplicas(u.New)
				if deployment.Ref.Kind() != "Deployment" || !deployment.StartsPods() {
					continue
				}
				if obstacle := obstacleOf(u); obstacle != "" && deployment.MustSurge(replicas) && len(u.Changed("spec.template.")) > 0 {
					found = append(found, rules.About(deployment.Ref).At(deployment.Ref, "spec.strategy").As(result.Info).
						Say("%s can finish its rollout only with room for %d pods: %s keeps the new pod away from the old ones.", facts.At(deployment), replicas+1, obstacle).
						Say(makesNoWay).Unsettled())
				}
			}
			return found
		},
	}
}

const makesNoWay = "Its maxUnavailable comes to 0, so no old pod makes way until a new one is ready."

// obstacleOf names what keeps a workload's new pods off the nodes of its old ones, if anything does.
func obstacleOf(u *facts.Change) string {
	pod := u.New.PodSpec()
	if pod == nil {
		return ""
	}
	for _, term := range requiredAntiAffinity(pod) {
		// matchLabelKeys usually holds pod-template-hash, which tells the new pods from the old.
		if selector, err := metav1.LabelSelectorAsSelector(term.LabelSelector); err == nil && len(term.MatchLabelKeys) == 0 && selector.Matches(u.Old.PodLabels()) {
			return antiAffinityObstacle
		}
	}
	if ports := u.New.Ports(); len(ports) > 0 && slices.ContainsFunc(u.Old.Ports(), func(port timeline.Ref) bool { return slices.Contains(ports, port) }) {
		return hostPortObstacle
	}
	return ""
}

const hostPortObstacle, antiAffinityObstacle = "a host port", "required pod anti-affinity"

func requiredAntiAffinity(pod *corev1.PodSpec) []corev1.PodAffinityTerm {
	if pod == nil || pod.Affinity == nil || pod.Affinity.PodAntiAffinity == nil {
		return nil
	}
	return pod.Affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution
}

// nameObstacle words a match of keptApart.
func nameObstacle(match []string) string {
	if match[1] == "" {
		return hostPortObstacle
	}
	return antiAffinityObstacle
}

// spreadsByNode holds unless anti-affinity keeps the pods apart by something wider than a node, such as a zone.
func spreadsByNode(deployment manifest.Object) bool {
	return !slices.ContainsFunc(requiredAntiAffinity(deployment.PodSpec()), func(term corev1.PodAffinityTerm) bool { return term.TopologyKey != corev1.LabelHostname })
}

package pods

import (
	"regexp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/harness/internal/analysis/evidence"
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/chart/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// keptApart holds the scheduler's words for pods that must not share a node.
var keptApart = regexp.MustCompile(`(anti-affinity)|have free ports`)

func rolloutNeedsSpareNode() rules.Rule {
	return rules.Rule{
		ID: "rollout-needs-spare-node", Severity: result.Inconclusive, Refines: []string{clusterTooSmallID}, Varies: "an error on a live release",
		Cause: "Anti-affinity or a host port keeps a Deployment's new pod off the nodes of its old pods, and the rolling update stops no old pod until a new one is ready. " +
			"The rollout hangs on any cluster that the replicas fill, and works on a larger one.",
		Engines: everyEngineWaits,
		Fix:     "if a replica may be down during an update, set maxUnavailable: 1 under strategy.rollingUpdate. Otherwise the cluster needs room for one more pod.",
		Find: func(e evidence.Evidence) []rules.Finding {
			var found []rules.Finding
			for _, refusal := range e.Unschedulable() {
				deployment, _ := e.Manifest.Find(refusal.Subject())
				live, _ := e.Live.Find(refusal.Subject())
				match := keptApart.FindStringSubmatch(refusal.Message)
				// With fewer ready pods than replicas, the cluster is too small for the replicas themselves.
				if match == nil || !live.Workload.IsReady() || !live.Workload.IsRollingOut() || !deployment.MustSurge(live.Workload.Desired) {
					continue
				}
				f := rules.About(deployment.Ref).Blocking().Citing(timeline.Timeline{refusal}).
					Say("%s cannot finish its rollout: %s keeps the new pod off every node.", evidence.At(deployment), nameObstacle(match)).
					Say("Its maxUnavailable comes to 0, so no old pod makes way until a new one is ready.")
				if e.Record != nil {
					f = f.As(result.Error)
				} else if spreadsByNode(deployment) {
					f = f.Say("With a spare node it would finish: try --nodes %d.", live.Workload.Desired+1)
				}
				found = append(found, f)
			}
			return found
		},
	}
}

// nameObstacle words a match of keptApart.
func nameObstacle(match []string) string {
	if match[1] == "" {
		return "a host port"
	}
	return "required pod anti-affinity"
}

// spreadsByNode holds unless anti-affinity keeps the pods apart by something wider than a node, such as a zone.
func spreadsByNode(deployment manifest.Object) bool {
	pod := deployment.PodSpec()
	return pod == nil || pod.Affinity == nil || pod.Affinity.PodAntiAffinity == nil ||
		!slices.ContainsFunc(pod.Affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution, func(term corev1.PodAffinityTerm) bool {
			return term.TopologyKey != corev1.LabelHostname
		})
}

package pods

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
)

// plannedContainer is a container of an object that a step would apply.
type plannedContainer struct {
	manifest.PlacedContainer
	owner manifest.Object
	pod   *corev1.PodSpec
}

// plannedContainers lists those of the objects that start pods now or on a schedule.
func plannedContainers(p facts.Prediction) (all []plannedContainer) {
	for _, owner := range p.Applied() {
		if !owner.StartsPods() && (owner.Ref.Kind() != "CronJob" || owner.Fields["spec.suspend"] == "true") {
			continue
		}
		if pod := owner.PodSpec(); pod != nil {
			for _, container := range manifest.ContainersOf(owner.Ref.Kind(), pod) {
				all = append(all, plannedContainer{container, owner, pod})
			}
		}
	}
	return all
}

// neverStarting gives a prediction that an object's pods cannot start the severity that it has for the step.
func neverStarting(p facts.Prediction, f rules.Finding, owner manifest.Object) rules.Finding {
	switch {
	case owner.Ref.Kind() == "CronJob":
		return f.As(result.Warning).Say("The deployment goes well, and every run of the CronJob hangs.")
	case p.StaysUnready(owner.Ref):
		return f.As(result.Warning)
	case owner.Ref.Kind() == "DaemonSet" && selectsNodes(owner.PodSpec()):
		return f.Say("That holds if the cluster has a node that it selects.").Unsettled()
	}
	return f
}

// selectsNodes holds if pods ask more of a node than that it runs Linux.
func selectsNodes(pod *corev1.PodSpec) bool {
	for key, value := range pod.NodeSelector {
		if key != corev1.LabelOSStable || value != "linux" {
			return true
		}
	}
	return pod.Affinity != nil && pod.Affinity.NodeAffinity != nil && pod.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution != nil
}

const forCronJobs = "a predicted warning for a CronJob"

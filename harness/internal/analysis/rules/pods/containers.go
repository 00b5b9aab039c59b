package pods

import (
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
)

const forCronJobs = "a predicted warning for a CronJob"

// plannedContainer is a container of an object that a step would apply.
type plannedContainer struct {
	manifest.Container
	owner manifest.Object
}

// plannedContainers lists those of the objects that start pods now or on a schedule.
func plannedContainers(p facts.Prediction) (all []plannedContainer) {
	for _, owner := range p.Applied() {
		if owner.StartsPods() || owner.Ref.Kind() == "CronJob" && !facts.IsSuspended(owner) {
			for _, container := range owner.Containers() {
				all = append(all, plannedContainer{container, owner})
			}
		}
	}
	return all
}

// about starts a prediction that points to a field of the container's owner.
func (c plannedContainer) about(field string) rules.Finding {
	return rules.About(c.owner.Ref).At(c.owner.Ref, field)
}

// neverStarting gives a prediction that an object's pods cannot start the severity that it has for the step.
func neverStarting(p facts.Prediction, f rules.Finding, owner manifest.Object) rules.Finding {
	switch {
	case owner.Ref.Kind() == "CronJob":
		return f.As(result.Warning).Say("The deployment goes well, and every run of the CronJob hangs.")
	case p.StaysUnready(owner.Ref):
		return f.As(result.Warning)
	case owner.Ref.Kind() == "DaemonSet" && facts.SelectsNodes(owner.PodSpec()):
		return f.Say("That holds if the cluster has a node that it selects.").Unsettled()
	}
	return f
}

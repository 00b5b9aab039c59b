package pods

import (
	"cmp"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/timeline"
)

// policies lists the ResourceQuotas or the LimitRanges of the release's namespace during a step: those that are supplied, and the chart's own.
func policies(p facts.Prediction, kind string) (found manifest.Manifest) {
	if p.StandIn {
		return nil // a stand-in has requests and limits of its own
	}
	for _, objects := range []manifest.Manifest{p.Supplied, p.Manifest} {
		for _, object := range objects {
			if object.Ref.Kind() == kind && !p.Order.IsHook(object) && isAtHome(p, object) {
				found = append(found, object)
			}
		}
	}
	return found
}

func isAtHome(p facts.Prediction, o manifest.Object) bool {
	return cmp.Or(o.Body.GetNamespace(), p.Namespace) == p.Namespace
}

// foreseeRefusals asks a judge about each container that a policy applies to, and gives at most one finding for each object.
func foreseeRefusals(p facts.Prediction, kind string, judge func(policy manifest.Object, c plannedContainer) (rules.Finding, bool)) (found []rules.Finding) {
	inForce := policies(p, kind)
	if len(inForce) == 0 {
		return nil
	}
	supplied, told := p.Supplied.ByRef(), map[timeline.Ref]bool{}
	for _, c := range plannedContainers(p) {
		for _, policy := range inForce {
			_, isSupplied := supplied[policy.Ref]
			if told[c.owner.Ref] || !isAtHome(p, c.owner) || !isSupplied && p.Order.Awaits(c.owner, policy, p.Action) {
				continue
			}
			if f, refused := judge(policy, c); refused {
				found, told[c.owner.Ref] = append(found, neverStarting(p, f, c.owner)), true
			}
		}
	}
	return found
}

// refusedBy starts a prediction that points to a container's resources.
func (c plannedContainer) refusedBy(policy manifest.Object) rules.Finding {
	return rules.About(c.owner.Ref).At(c.owner.Ref, c.Path+".resources").Say("%s cannot create a pod: %s refuses it.", facts.At(c.owner), facts.At(policy))
}

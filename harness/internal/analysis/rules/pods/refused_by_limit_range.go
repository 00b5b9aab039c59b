package pods

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
)

var refusedByLimitRange = rules.Rule{
	ID: "refused-by-limit-range", Severity: result.Error, CuredBy: rules.ChartChange, Varies: unlessStandIn,
	Symptoms: []string{"job-failed", "invalid-manifest"},
	Cause:    "A pod's requests or limits are outside the bounds of the namespace's LimitRange, or a request is above the LimitRange's default limit.",
	Engines:  admissionEngines,
	Fix:      "set the requests and limits within those bounds, in init containers and hooks too, or widen the LimitRange.",
	Find: func(e facts.Step, report rules.Report) {
		for _, r := range e.PolicyRefusals() {
			if low := r.LowLimit; low != nil {
				f := aboutRefusal(r, "the API server").At(r.Object.Ref, low.Container.Field("resources"))
				report(sayingLowDefault(f, *low))
			} else if len(r.Bounds) > 0 {
				report(explainBounds(e, r))
			}
		}
	},
	Predict: func(p facts.Prediction, report rules.Report) { foreseeRefusals(p, "LimitRange", outOfBounds, report) },
}

// outOfBounds checks what a container sets itself against the bounds for containers.
func outOfBounds(policy manifest.Object, c plannedContainer) (rules.Finding, bool) {
	bounds, _ := manifest.As[corev1.LimitRange](policy, "LimitRange")
	f, requests := c.refusedBy(policy), facts.DefaultedRequests(c.Container.Container)
	for _, item := range bounds.Spec.Limits {
		for _, name := range []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory, corev1.ResourceEphemeralStorage} {
			request, hasRequest := requests[name]
			limit, hasLimit := c.Resources.Limits[name]
			most, hasMost := item.Max[name]
			least, hasLeast := item.Min[name]
			byDefault, hasDefault := item.Default[name]
			switch {
			case item.Type != corev1.LimitTypeContainer, !hasRequest:
			case hasMost && (limit.Cmp(most) > 0 || request.Cmp(most) > 0):
				return f.Say("The maximum %s usage per Container is %s, and its %s asks for more.", name, &most, c.Title()), true
			case hasLeast && request.Cmp(least) < 0:
				return f.Say("The minimum %s usage per Container is %s, and its %s asks for less.", name, &least, c.Title()), true
			case hasDefault && !hasLimit && request.Cmp(byDefault) > 0:
				return sayingLowDefault(f, facts.LowLimit{Container: c.Container, Resource: name, Request: request.String()}), true
			}
		}
	}
	return f, false
}

func sayingLowDefault(f rules.Finding, low facts.LowLimit) rules.Finding {
	f = f.Say("Its %s requests %s of %s and sets no limit. The default limit from the namespace's LimitRange is lower than that.",
		low.Container.Title(), low.Request, low.Resource)
	return f.WithFix("set resources.limits.%s to at least %s.", low.Resource, low.Request)
}

func explainBounds(e facts.Step, r facts.PolicyRefusal) rules.Finding {
	f := aboutRefusal(r, "the namespace's LimitRange")
	for _, bound := range r.Bounds {
		f = f.Say("The %s.", bound)
	}
	if e.StandIn && r.Object.PodSpec() != nil {
		return ofStandIn(f)
	}
	return f
}

package pods

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
)

var (
	// limitRangeBound matches one broken bound, as in "maximum memory usage per Container is 128Mi, but limit is 256Mi".
	limitRangeBound = regexp.MustCompile(`(?:(?:maximum|minimum) \S+ usage|\S+ max limit to request ratio) per \w+ is [\w.]*\w(?:, but [a-z ]+ [\d.]*\d[A-Za-z]*|\. +No \w+ is specified)?`)
	// aboveLimit matches the validation that a request fails if the limit is lower.
	aboveLimit        = regexp.MustCompile(`^\[?spec\.(initC|c)ontainers\[(\d+)\]\.resources\.requests: Invalid value: "(\S+)": must be less than or equal to (\S+) limit`)
	limitRangeRefusal = regexp.MustCompile(`^\[?` + limitRangeBound.String())
)

func refusedByLimitRange() rules.Rule {
	return rules.Rule{
		ID: "refused-by-limit-range", Severity: result.Error, CuredBy: rules.ChartChange, Varies: unlessStandIn,
		Cause:   "A pod's requests or limits are outside the bounds of the namespace's LimitRange, or a request is above the LimitRange's default limit.",
		Engines: admissionEngines,
		Fix:     "set the requests and limits within those bounds, in init containers and hooks too, or widen the LimitRange.",
		Find: func(e facts.Step) []rules.Finding {
			return slices.Concat(explainRefusals(limitRangeRefusal, explainBounds)(e), findLowDefaults(e))
		},
		Predict: func(p facts.Prediction) []rules.Finding { return foreseeRefusals(p, "LimitRange", outOfBounds) },
	}
}

// outOfBounds checks what a container sets itself against the bounds for containers.
func outOfBounds(policy manifest.Object, c plannedContainer) (rules.Finding, bool) {
	bounds, _ := manifest.As[corev1.LimitRange](policy, "LimitRange")
	for _, item := range bounds.Spec.Limits {
		if item.Type != corev1.LimitTypeContainer {
			continue
		}
		for _, name := range []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory, corev1.ResourceEphemeralStorage} {
			request, hasRequest := c.Resources.Requests[name]
			limit, hasLimit := c.Resources.Limits[name]
			if !hasRequest {
				request = limit
			}
			most, hasMost := item.Max[name]
			least, hasLeast := item.Min[name]
			byDefault, hasDefault := item.Default[name]
			switch {
			case !hasRequest && !hasLimit:
			case hasMost && (limit.Cmp(most) > 0 || request.Cmp(most) > 0):
				return c.refusedBy(policy).Say("The maximum %s usage per Container is %s, and its %s asks for more.", name, &most, nameContainer(c.owner, c.Name)), true
			case hasLeast && request.Cmp(least) < 0:
				return c.refusedBy(policy).Say("The minimum %s usage per Container is %s, and its %s asks for less.", name, &least, nameContainer(c.owner, c.Name)), true
			case hasDefault && !hasLimit && request.Cmp(byDefault) > 0:
				return sayingLowDefault(c.refusedBy(policy), nameContainer(c.owner, c.Name), request.String(), name), true
			}
		}
	}
	return rules.Finding{}, false
}

func sayingLowDefault(f rules.Finding, container, request string, resource corev1.ResourceName) rules.Finding {
	return f.Say("Its %s requests %s of %s and sets no limit. The default limit from the namespace's LimitRange is lower than that.", container, request, resource).
		WithFix("set resources.limits.%s to at least %s.", resource, request)
}

func explainBounds(e facts.Step, r refusal, _ []string) rules.Finding {
	f := r.finding("the namespace's LimitRange")
	line, _, _ := strings.Cut(r.text, "\n")
	for _, bound := range slices.Compact(limitRangeBound.FindAllString(line, -1)) {
		f = f.Say("The %s.", strings.Join(strings.Fields(bound), " "))
	}
	if e.StandIn && r.object.PodSpec() != nil {
		return ofStandIn(f)
	}
	return f
}

// findLowDefaults finds the requests that are above a limit which the chart did not set.
func findLowDefaults(e facts.Step) (found []rules.Finding) {
	for _, r := range refusals(e) {
		match, pod := aboveLimit.FindStringSubmatch(r.text), r.object.PodSpec()
		if match == nil || pod == nil {
			continue
		}
		containers, request, resource := pod.Containers, match[3], corev1.ResourceName(match[4])
		if match[1] == "initC" {
			containers = pod.InitContainers
		}
		index, _ := strconv.Atoi(match[2]) // the pattern allows only digits
		if index >= len(containers) {
			continue // a webhook added the container
		}
		if _, set := containers[index].Resources.Limits[resource]; !set {
			f := atContainer(e, r.finding("the API server"), r.object.Ref, containers[index].Name, "resources")
			found = append(found, sayingLowDefault(f, nameContainer(r.object, containers[index].Name), request, resource))
		}
	}
	return found
}

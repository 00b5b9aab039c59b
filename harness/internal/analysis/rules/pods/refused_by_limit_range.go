package pods

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/harness/internal/analysis/evidence"
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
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
		ID: "refused-by-limit-range", Severity: result.Error, Varies: unlessStandIn, Refines: []string{rules.Unexplained, jobFailedID, invalidManifestID},
		Cause:   "A pod's requests or limits are outside the bounds of the namespace's LimitRange, or a request is above the LimitRange's default limit.",
		Engines: admissionEngines,
		Fix:     "set the requests and limits within those bounds, in init containers and hooks too, or widen the LimitRange.",
		Find: func(e evidence.Evidence) []rules.Finding {
			return slices.Concat(explainRefusals(limitRangeRefusal, explainBounds)(e), findLowDefaults(e))
		},
	}
}

func explainBounds(e evidence.Evidence, r refusal, _ []string) rules.Finding {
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
func findLowDefaults(e evidence.Evidence) (found []rules.Finding) {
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
			found = append(found, r.finding("the API server").
				Say("Its %s requests %s of %s and sets no limit. The default limit from the namespace's LimitRange is lower than that.",
					nameContainer(r.object, containers[index].Name), request, resource).
				WithFix("set resources.limits.%s to at least %s.", resource, request))
		}
	}
	return found
}

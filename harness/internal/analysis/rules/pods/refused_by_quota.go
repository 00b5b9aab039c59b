package pods

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

var (
	quotaRefusal = regexp.MustCompile(`^(?:exceeded quota: ([\w.-]+), requested: (\S+), used: (\S+), limited: (\S*\w)|` +
		`failed quota: ([\w.-]+): must specify ([\w.,-]*\w(?: for: [\w,-]*\w(?:; [\w.]+ for: [\w,-]*\w)*)?))`)
	computeResource = regexp.MustCompile(`cpu|memory`)
)

func refusedByQuota() rules.Rule {
	return rules.Rule{
		ID: "refused-by-quota", Severity: result.Error, Varies: unlessStandIn,
		Cause:   "A ResourceQuota refuses a pod or another object: the quota is used up, or it demands a request or a limit that a container does not set.",
		Engines: admissionEngines,
		Fix:     "raise the quota, or ask for less.",
		Find:    explainRefusals(quotaRefusal, explainQuota),
		Predict: func(p facts.Prediction) []rules.Finding {
			found := foreseeNoSurge(p)
			if len(policies(p, "LimitRange")) > 0 {
				return found // its defaults may give what the quota demands
			}
			return append(found, foreseeRefusals(p, "ResourceQuota", lacksDemanded)...)
		},
	}
}

// quotaOf gives the limits of a quota that covers every pod.
func quotaOf(policy manifest.Object) corev1.ResourceList {
	if quota, _ := manifest.As[corev1.ResourceQuota](policy, "ResourceQuota"); len(quota.Spec.Scopes) == 0 && quota.Spec.ScopeSelector == nil {
		return quota.Spec.Hard
	}
	return nil
}

func lacksDemanded(policy manifest.Object, c plannedContainer) (rules.Finding, bool) {
	var unset []string
	for demand := range quotaOf(policy) {
		name, isLimit := strings.CutPrefix(strings.TrimPrefix(string(demand), "requests."), "limits.")
		_, hasRequest := c.Resources.Requests[corev1.ResourceName(name)]
		_, hasLimit := c.Resources.Limits[corev1.ResourceName(name)]
		// A request defaults to the limit.
		if (name == "cpu" || name == "memory") && !hasLimit && (isLimit || !hasRequest) && c.pod.Resources == nil {
			unset = append(unset, string(demand))
		}
	}
	if len(unset) == 0 {
		return rules.Finding{}, false
	}
	slices.Sort(unset)
	return sayingUnset(c.refusedBy(policy), rules.List(unset)+" for: "+c.Name), true
}

// foreseeNoSurge finds rollouts in a namespace whose quota of pods the replicas fill. Another rollout may free a place for a moment.
func foreseeNoSurge(p facts.Prediction) (found []rules.Finding) {
	for _, policy := range policies(p, "ResourceQuota") {
		most, limited := quotaOf(policy)[corev1.ResourcePods]
		var replicas int64
		for _, workload := range p.Ordinary() {
			if manifest.IsWorkload(workload.Ref) && isAtHome(p, workload) {
				replicas += int64(plannedReplicas(workload))
			}
		}
		if !limited || replicas < most.Value() {
			continue
		}
		for _, u := range p.Updates() {
			if isAtHome(p, u.New) && u.New.MustSurge(plannedReplicas(u.New)) && len(u.Changed("spec.template.")) > 0 {
				f := rules.About(u.New.Ref).At(u.New.Ref, "spec.strategy").Say("%s cannot create a new pod: %s allows %s.", facts.At(u.New), facts.At(policy), &most)
				found = append(found, sayingNoSurge(f).Unsettled())
			}
		}
	}
	return found
}

func sayingUnset(f rules.Finding, unset string) rules.Finding {
	return f.Say("The quota demands that every container sets these, and some do not: %s.", unset).
		WithFix("set them under resources, in init containers and hooks too, or give the namespace a LimitRange with defaults.")
}

func sayingNoSurge(f rules.Finding) rules.Finding {
	return f.Say("The old pods use that share, and the rolling update stops none of them until a new pod is ready.").
		WithFix("leave room in the quota for one more pod. Or, if a replica may be down during an update, set maxSurge: 0 and maxUnavailable: 1.")
}

func explainQuota(e facts.Step, r refusal, match []string) rules.Finding {
	quota, requested, used, limit, unset := cmp.Or(match[1], match[5]), match[2], match[3], match[4], match[6]
	f := r.finding(e.At(timeline.NewRef("ResourceQuota", quota)))
	if unset != "" {
		return sayingUnset(f, unset)
	}
	f = f.Say("It asks for %s. The quota allows %s, and %s is in use.", requested, limit, used)
	if e.StandIn && computeResource.MatchString(requested) {
		return ofStandIn(f)
	}
	if live, _ := e.Live.Find(r.object.Ref); live.Workload.IsReady() && live.Workload.IsRollingOut() && r.object.MustSurge(live.Workload.Desired) {
		return sayingNoSurge(f.At(r.object.Ref, "spec.strategy"))
	}
	return f
}

package pods

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
)

var refusedByQuota = rules.Rule{
	ID: "refused-by-quota", Severity: result.Error, Varies: unlessStandIn,
	Symptoms: []string{"job-failed"},
	Cause:    "A ResourceQuota refuses a pod or another object: the quota is used up, or it demands a request or a limit that a container does not set.",
	Engines:  admissionEngines,
	Fix:      "raise the quota, or ask for less.",
	Find: func(e facts.Step, report rules.Report) {
		for _, r := range e.PolicyRefusals() {
			if r.Quota != nil {
				report(explainQuota(e, r))
			}
		}
	},
	Predict: func(p facts.Prediction, report rules.Report) {
		foreseeNoSurge(p, report)
		// The defaults of a LimitRange may give what the quota demands.
		if len(policies(p, "LimitRange")) == 0 {
			foreseeRefusals(p, "ResourceQuota", lacksDemanded, report)
		}
	},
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
	hard, requests := quotaOf(policy), facts.DefaultedRequests(c.Container.Container)
	byPrefix := map[corev1.ResourceName]corev1.ResourceList{"": requests, "requests.": requests, "limits.": c.Resources.Limits}
	for prefix, given := range byPrefix {
		for _, name := range []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory} {
			_, isDemanded := hard[prefix+name]
			if _, isGiven := given[name]; isDemanded && !isGiven && c.owner.PodSpec().Resources == nil {
				unset = append(unset, string(prefix+name))
			}
		}
	}
	if len(unset) == 0 {
		return rules.Finding{}, false
	}
	slices.Sort(unset)
	return sayingUnset(c.refusedBy(policy), rules.List(unset)+" for: "+c.Name), true
}

// foreseeNoSurge finds rollouts in a namespace whose quota of pods the replicas fill. Another rollout may free a place for a moment.
func foreseeNoSurge(p facts.Prediction, report rules.Report) {
	for _, policy := range policies(p, "ResourceQuota") {
		most, limited := quotaOf(policy)[corev1.ResourcePods]
		var replicas int64
		for _, workload := range p.Ordinary() {
			if manifest.IsWorkload(workload.Ref) && isAtHome(p, workload) {
				replicas += int64(facts.ReplicasOf(workload))
			}
		}
		if !limited || replicas < most.Value() {
			continue
		}
		for _, u := range p.Updates() {
			if isAtHome(p, u.New) && surges(u) {
				f := rules.About(u.New.Ref).At(u.New.Ref, "spec.strategy").
					Say("%s cannot create a new pod: %s allows %s.", facts.At(u.New), facts.At(policy), &most)
				report(sayingNoSurge(f).Unsettled())
			}
		}
	}
}

func sayingUnset(f rules.Finding, unset string) rules.Finding {
	return f.Say("The quota demands that every container sets these, and some do not: %s.", unset).
		WithFix("set them under resources, in init containers and hooks too, or give the namespace a LimitRange with defaults.")
}

func sayingNoSurge(f rules.Finding) rules.Finding {
	return f.Say("The old pods use that share, and the rolling update stops none of them until a new pod is ready.").
		WithFix("leave room in the quota for one more pod. Or, if a replica may be down during an update, set maxSurge: 0 and maxUnavailable: 1. With one replica Helm 3 then waits for no pod.")
}

func explainQuota(e facts.Step, r facts.PolicyRefusal) rules.Finding {
	f := aboutRefusal(r, e.At(r.Quota.Quota))
	if r.Quota.Unset != "" {
		return sayingUnset(f, r.Quota.Unset)
	}
	f = f.Say("It asks for %s. The quota allows %s, and %s is in use.", r.Quota.Requested, r.Quota.Allowed, r.Quota.Used)
	if e.StandIn && r.Quota.OfCompute {
		return ofStandIn(f)
	}
	if live, _ := e.Live.Find(r.Object.Ref); isSurging(r.Object, live.Workload) {
		return sayingNoSurge(f.At(r.Object.Ref, "spec.strategy"))
	}
	return f
}

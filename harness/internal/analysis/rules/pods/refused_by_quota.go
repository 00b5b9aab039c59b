package pods

import (
	"cmp"
	"regexp"

	"github.com/seatrial/seatrial/harness/internal/analysis/evidence"
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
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
		ID: "refused-by-quota", Severity: result.Error, Varies: unlessStandIn, Refines: []string{rules.Unexplained, jobFailedID},
		Cause:   "A ResourceQuota refuses a pod or another object: the quota is used up, or it demands a request or a limit that a container does not set.",
		Engines: admissionEngines,
		Fix:     "raise the quota, or ask for less.",
		Find:    explainRefusals(quotaRefusal, explainQuota),
	}
}

func explainQuota(e evidence.Evidence, r refusal, match []string) rules.Finding {
	quota, requested, used, limit, unset := cmp.Or(match[1], match[5]), match[2], match[3], match[4], match[6]
	f := r.finding(e.At(timeline.NewRef("ResourceQuota", quota)))
	if unset != "" {
		return f.Say("The quota demands that every container sets these, and some do not: %s.", unset).
			WithFix("set them under resources, in init containers and hooks too, or give the namespace a LimitRange with defaults.")
	}
	f = f.Say("It asks for %s. The quota allows %s, and %s is in use.", requested, limit, used)
	if e.StandIn && computeResource.MatchString(requested) {
		return ofStandIn(f)
	}
	if live, _ := e.Live.Find(r.object.Ref); live.Workload.IsReady() && live.Workload.IsRollingOut() && r.object.MustSurge(live.Workload.Desired) {
		return f.Say("The old pods use that share, and the rolling update stops none of them until a new pod is ready.").
			WithFix("leave room in the quota for one more pod. Or, if a replica may be down during an update, set maxSurge: 0 and maxUnavailable: 1.")
	}
	return f
}

package pods

import (
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

const (
	admissionEngines = "All. A workload or a Job is accepted and gets no pod, so each engine waits until its time-out. " +
		"A bare Pod fails at once."
	unlessStandIn = "inconclusive if it is about the resources of a stand-in"
)

// aboutRefusal starts a finding that names who refuses.
func aboutRefusal(r facts.PolicyRefusal, by string) rules.Finding {
	return sayingRefused(r.Object, r.Direct, by).Blocking().Quoting(r.Evidence)
}

// sayingRefused tells of the object itself if the refusal is direct, and else of its pods.
func sayingRefused(o manifest.Object, direct bool, by string) rules.Finding {
	if direct {
		return rules.About(o.Ref).Say("%s is refused by %s.", facts.At(o), by)
	}
	return rules.About(o.Ref).Say("%s cannot create a pod: %s refuses it.", facts.At(o), by)
}

// ofStandIn takes the blame off the chart: a stand-in has requests and limits of its own.
func ofStandIn(f rules.Finding) rules.Finding {
	return f.As(result.Inconclusive).Say("These are the resources of a stand-in, not the chart's.").
		WithFix("run the real programs, without --stand-in.")
}

// policies lists the ResourceQuotas or the LimitRanges of the release's namespace: those that are supplied, and the chart's own.
func policies(p facts.Prediction, kind string) manifest.Manifest {
	if p.StandIn {
		return nil
	}
	applies := func(o manifest.Object) bool { return o.Ref.Kind() == kind && !p.Order.IsHook(o) && isAtHome(p, o) }
	return append(lists.Filter(p.Supplied, applies), lists.Filter(p.Manifest, applies)...)
}

func isAtHome(p facts.Prediction, o manifest.Object) bool { return p.NamespaceOf(o) == p.Home() }

// policyCheck foresees a policy's refusal of one container.
type policyCheck func(policy manifest.Object, c plannedContainer) (f rules.Finding, refused bool)

// foreseeRefusals checks each container that a policy of the kind applies to, and gives at most one finding for each object.
func foreseeRefusals(p facts.Prediction, kind string, check policyCheck, report rules.Report) {
	told := map[timeline.Ref]bool{}
	for _, policy := range policies(p, kind) {
		_, isSupplied := p.Supplied.Find(policy.Ref)
		for _, c := range plannedContainers(p) {
			if told[c.owner.Ref] || !isAtHome(p, c.owner) || !isSupplied && p.Order.Awaits(c.owner, policy, p.Action) {
				continue
			}
			if f, refused := check(policy, c); refused {
				told[c.owner.Ref] = true
				report(neverStarting(p, f, c.owner))
			}
		}
	}
}

// refusedBy starts a prediction that points to a container's resources.
func (c plannedContainer) refusedBy(policy manifest.Object) rules.Finding {
	return c.about(c.Field("resources")).Say("%s cannot create a pod: %s refuses it.", facts.At(c.owner), facts.At(policy))
}

var missingClass = rules.Rule{
	ID: "missing-class", Severity: result.Error, Lacks: rules.LacksObject,
	Symptoms: []string{"job-failed"},
	Cause:    "A pod names a PriorityClass or a RuntimeClass that the cluster does not have, so the API server refuses it.",
	Engines:  admissionEngines,
	Fix:      "correct the name, or let a value leave it out. If your clusters have that class, create it first as a prerequisite.",
	Find: func(e facts.Step, report rules.Report) {
		fields := map[string]string{"PriorityClass": "priorityClassName", "RuntimeClass": "runtimeClassName"}
		for _, r := range e.PolicyRefusals() {
			if r.AbsentClass != "" {
				f := aboutRefusal(r, "the API server").At(r.Object.Ref, r.Object.PodField(fields[r.AbsentClass.Kind()]))
				report(f.Say("It names %s, which does not exist.", r.AbsentClass))
			}
		}
	},
}

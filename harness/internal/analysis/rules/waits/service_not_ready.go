package waits

import (
	"slices"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

var serviceNotReady = rules.Rule{
	ID: "service-not-ready", Severity: result.Error, OfPrograms: true,
	Symptoms: slices.Concat(rules.UnreadyContainer, rules.WaitingInit),
	Varies:   predictedWarning,
	Cause:    "A container waits for a Service that has no ready pod: its pods are unready, scaled to zero, or the very pods that wait.",
	Engines:  waitingEngines,
	Fix:      "start from the workload behind the Service.",
	Find:     each(holdUps, explainNotReady),
	Predict:  eachClient(anyClient, foreseeNotReady),
}

func explainNotReady(e facts.Step, w facts.Wait, f rules.Finding) (rules.Finding, bool) {
	if w.Fault.Kind != facts.NoReadyPod {
		return f, false
	}
	f = aboutFault(e, f, w.Fault)
	owners := w.Fault.Service.Owners
	other := slices.IndexFunc(owners, func(owner timeline.Ref) bool { return owner != w.Pod.Subject() })
	if other < 0 {
		return sayWaitsForItself(f, w.Pod.Subject()), true
	}
	switch owner, exists := e.Live.Find(owners[other]); {
	case !exists:
		return f, false // the cause is the engine's order of work, or its refusal of that object
	case owner.Workload != nil && owner.Workload.Desired == 0:
		return sayZeroReplicas(e, f, owner.Ref), true
	default:
		// A Job's wait ends when a slow start does, and the workload's own findings say whether that will happen.
		f.Blocks = f.Blocks && !w.Pod.Pod.RunsOnce
		return f.Say("The Service has no ready pod, because %s has none.", e.At(owner.Ref)).
			WithFix("find out first why %s is not ready.", owner.Ref), true
	}
}

func foreseeNotReady(s *facts.Schedule, c client) (rules.Finding, bool) {
	for _, d := range c.Dials() {
		if d.Service == nil || d.OfPod || !d.InCommand {
			continue
		}
		behind, own := d.Service.Workloads(), c.Owner.Ref
		f := c.finding(d.Field).Say("%s dials %s.", c.title(), facts.At(d.Service.Rendered)).And(d.Service.Ref)
		// The later members of a StatefulSet may wait for the first.
		selectsItself := len(behind) == 1 && behind[0].Ref == own && own.Kind() != "StatefulSet" && !d.Service.PublishesUnready
		switch {
		case len(behind) > 0 && !slices.ContainsFunc(behind, facts.WantsPods):
			return sayZeroReplicas(s.Step, f.At(behind[0].Ref, "spec.replicas"), behind[0].Ref), true
		case selectsItself && c.RunsFirst() && c.Retries() && d.ByClient:
			return sayWaitsForItself(f, own), true
		}
	}
	return rules.Finding{}, false
}

func sayZeroReplicas(e facts.Step, f rules.Finding, workload timeline.Ref) rules.Finding {
	return f.Say("The Service has no pod, because %s has zero replicas.", e.At(workload)).
		WithFix("give %s a replica, or do not wait for it.", workload)
}

func sayWaitsForItself(f rules.Finding, workload timeline.Ref) rules.Finding {
	return f.Say("The Service selects only the pods of %s itself, which are not ready until this container ends.", workload).
		WithFix("remove the wait, or point it at the Service that the pod depends on.")
}

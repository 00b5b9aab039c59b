package waits

import (
	"slices"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func serviceNotReady() rules.Rule {
	return rules.Rule{
		ID: "service-not-ready", Severity: result.Error, OfPrograms: true,
		Varies:  predictedWarning,
		Cause:   "A container waits for a Service that has no ready pod: its pods are unready, scaled to zero, or the very pods that wait.",
		Engines: waitingEngines,
		Fix:     "start from the workload behind the Service.",
		Find:    each(holdUps, explainNotReady),
		Predict: eachClient(anyClient, foreseeNotReady),
	}
}

func explainNotReady(e facts.Step, w wait, f rules.Finding) (rules.Finding, bool) {
	fault := w.serviceFault(e)
	if fault.kind != noReadyPod {
		return f, false
	}
	f = fault.finding(e, f)
	others := slices.DeleteFunc(slices.Clone(fault.backends.owners), func(owner timeline.Ref) bool { return owner == w.pod.Subject() })
	if len(others) == 0 {
		return f.Say("The Service selects only the pods of %s itself, which are not ready until this container ends.", w.pod.Subject()).
			WithFix("remove the wait, or point it at the Service that the pod depends on."), true
	}
	switch owner, exists := e.Live.Find(others[0]); {
	case !exists:
		return f, false // the cause is the engine's order of work, or its refusal of that object
	case owner.Workload != nil && owner.Workload.Desired == 0:
		return f.Say("The Service has no pod, because %s has zero replicas.", e.At(owner.Ref)).
			WithFix("give %s a replica, or do not wait for it.", owner.Ref), true
	default:
		// A Job's wait ends when a slow start does, and the workload's own findings say whether that will happen.
		f.Blocks = f.Blocks && !w.pod.Pod.RunsOnce
		return f.Say("The Service has no ready pod, because %s has none.", e.At(owner.Ref)).
			WithFix("find out first why %s is not ready.", owner.Ref), true
	}
}

func foreseeNotReady(s *facts.Schedule, c client) (rules.Finding, bool) {
	for _, d := range c.dials {
		service, found := c.service(s, d.address)
		if !found || !d.inCommand {
			continue
		}
		behind := s.Backends(service)
		if len(behind) == 0 {
			continue
		}
		f := c.finding(d.field).Say("%s dials %s.", c.name(), facts.At(service))
		f.Objects = append(f.Objects, service.Ref)
		// The later members of a StatefulSet may wait for the first.
		waitsForItself := len(behind) == 1 && behind[0].Ref == c.Ref && c.Ref.Kind() != "StatefulSet" && service.Fields["spec.publishNotReadyAddresses"] != "true"
		switch {
		case !slices.ContainsFunc(behind, facts.WantsPods):
			return f.At(behind[0].Ref, "spec.replicas").Say("The Service has no pod, because %s has zero replicas.", facts.At(behind[0])).
				WithFix("give %s a replica, or do not wait for it.", behind[0].Ref), true
		case waitsForItself && c.init && c.spec.retries() && slices.Contains(c.spec.dialed(), d.address):
			return f.Say("The Service selects only the pods of %s itself, which are not ready until this container ends.", c.Ref).
				WithFix("remove the wait, or point it at the Service that the pod depends on."), true
		}
	}
	return rules.Finding{}, false
}

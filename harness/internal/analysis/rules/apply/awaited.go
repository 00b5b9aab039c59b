package apply

import (
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// awaiting builds a rule's Find, for objects whose status is still waiting for something.
// Such an object explains a hang only if a pod needs it, or if the engine is still waiting though every pod is ready.
func awaiting(what state.Awaited, explain func(facts.Step, state.Object, rules.Finding) rules.Finding) func(facts.Step) []rules.Finding {
	return func(e facts.Step) []rules.Finding {
		if e.Action == result.Uninstall {
			return nil
		}
		var found []rules.Finding
		for _, object := range e.Live {
			if object.Awaits != what || object.Terminating || e.StandIn && object.Custom {
				continue
			}
			f := explain(e, object, rules.About(object.Ref).Citing(e.EventsOf(object.Ref, timeline.Created, timeline.Warned)))
			waitedFor := e.Action.ByEngine() && e.Claim != result.Succeeded && e.Claim != result.Failed && len(e.UnreadyPods()) == 0
			if waitedFor || e.IsNeeded(object.Ref) {
				found = append(found, f.Blocking())
			} else {
				found = append(found, f.As(result.Warning))
			}
		}
		return found
	}
}

const unlessAwaited = "a warning if the step was not waiting for the object"

var noAddress = rules.Rule{
	ID: "no-address", Severity: result.Error, Varies: unlessAwaited,
	Cause:   "A LoadBalancer Service or an Ingress has no address, because no controller has assigned one.",
	Engines: "Helm 3 and Argo CD wait for the address of a LoadBalancer. Only Argo CD waits for that of an Ingress. Helm 4 and Flux wait for neither.",
	Fix:     "run a controller that assigns addresses, or add a value that turns the object off or changes its type.",
	Find: awaiting(state.Address, func(e facts.Step, object state.Object, f rules.Finding) rules.Finding {
		if object.Ref.Kind() == "Service" {
			return f.At(object.Ref, "spec.type").Say("%s is a LoadBalancer, and has no address.", e.At(object.Ref)).
				WithFix("make the Service's type a value, and use ClusterIP or NodePort where the cluster has no load balancer.")
		}
		return f.Say("%s has no address.", e.At(object.Ref)).
			WithFix("have the ingress controller publish an address, or add a value that turns the Ingress off.")
	}),
}

var resourceNotReady = rules.Rule{
	ID: "resource-not-ready", Severity: result.Error, Varies: unlessAwaited,
	Cause:   "A custom resource's conditions say that it is not ready.",
	Engines: "Helm 4 and Flux wait for it. Helm 3 does not. Argo CD waits only if it has a health check for that kind.",
	Fix:     "install the resource's controller before this chart. If it is running already, read its log.",
	Find: awaiting(state.Readiness, func(e facts.Step, object state.Object, f rules.Finding) rules.Finding {
		return f.Say("%s is not ready: it has the condition %s.", e.At(object.Ref), object.Reason)
	}),
}

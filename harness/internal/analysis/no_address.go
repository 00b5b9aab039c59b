package analysis

import (
	"github.com/seatrial/seatrial/harness/internal/analysis/state"
	"github.com/seatrial/seatrial/harness/result"
)

func noAddress() Rule {
	return Rule{
		ID: "no-address", Severity: result.Error, Varies: unlessAwaited,
		Cause:   "A LoadBalancer Service or an Ingress has no address, since no controller has given it one.",
		Engines: "Helm 3 and Argo CD wait for a LoadBalancer's address, and Argo CD alone for an Ingress's. Helm 4 and Flux wait for neither.",
		Fix:     "run a controller that publishes addresses, or let the chart's values turn the object into one that needs none.",
		find: awaiting(state.Address, func(e Evidence, object state.Object, f finding) finding {
			if object.Ref.Kind() == "Service" {
				return f.say("%s is a LoadBalancer, and has no address.", e.at(object.Ref)).
					fix("make the Service's type a value, and use ClusterIP or NodePort where the cluster has no load balancer.")
			}
			return f.say("%s has no address.", e.at(object.Ref)).
				fix("have the ingress controller publish an address, or let a value turn the Ingress off.")
		}),
	}
}

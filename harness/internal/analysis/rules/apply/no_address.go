package apply

import (
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/result"
)

func noAddress() rules.Rule {
	return rules.Rule{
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
}

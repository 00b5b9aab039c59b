package facts

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"

	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/timeline"
)

// IsEntryPoint reports whether an object is of a kind that leads traffic to pods.
func IsEntryPoint(ref timeline.Ref) bool {
	kinds := []string{"Service", "Ingress", "Gateway", "HTTPRoute", "GRPCRoute", "TCPRoute", "TLSRoute", "UDPRoute", "Route", "IngressRoute", "VirtualService"}
	return slices.Contains(kinds, ref.Kind())
}

// Entrances lists the ways in through an entry point, such as "port 80" or "the host shop.example.com".
func Entrances(o manifest.Object) (ways []string) {
	service, _ := manifest.As[corev1.Service](o, "Service")
	for _, port := range service.Spec.Ports {
		ways = append(ways, fmt.Sprint("port ", port.Port))
	}
	ingress, _ := manifest.As[networkingv1.Ingress](o, "Ingress")
	for _, rule := range ingress.Spec.Rules {
		if rule.Host != "" {
			ways = append(ways, "the host "+rule.Host)
		}
	}
	hosts, _ := o.Mapping("spec")["hostnames"].([]any)
	for _, host := range hosts {
		ways = append(ways, fmt.Sprint("the host ", host))
	}
	return lists.Unique(ways)
}

// ClosedEntrances lists those that an entry point has before the step, and that clients find nowhere after it.
// A host may move to another object. A Service's port cannot, since clients dial it by the Service's name.
func (e Step) ClosedEntrances(c *Change) []string {
	open := Entrances(c.New)
	if c.Ref.Kind() != "Service" {
		for _, other := range e.Where(func(o manifest.Object) bool { return IsEntryPoint(o.Ref) && o.Ref.Kind() != "Service" }) {
			open = append(open, Entrances(other)...)
		}
	}
	return lists.Filter(Entrances(c.Old), func(way string) bool { return !slices.Contains(open, way) })
}

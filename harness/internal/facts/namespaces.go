package facts

import (
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
)

// Straggler is an object that names no namespace, though its chart as a rule does. Peer is one of those that name theirs.
type Straggler struct{ Object, Peer manifest.Object }

// namespacedKinds has the kinds that charts commonly render, and that are sure to have a namespace.
var namespacedKinds = []string{
	"ConfigMap", "Secret", "Service", "ServiceAccount", ClaimKind, "Deployment", "StatefulSet", "DaemonSet", "Job", "CronJob", "Role",
	"RoleBinding", "Ingress", "NetworkPolicy", "PodDisruptionBudget", "HorizontalPodAutoscaler", "ServiceMonitor", "PodMonitor",
	"PrometheusRule", "HTTPRoute", "Certificate", "Issuer",
}

// Stragglers judges each chart and subchart apart. A rule takes three objects, and twice as many as break it.
func (e Step) Stragglers() (found []Straggler) {
	lacksNamespace := func(o manifest.Object) bool {
		return slices.Contains(namespacedKinds, o.Ref.Kind()) && o.Text("metadata", "namespace") == ""
	}
	if !slices.ContainsFunc(e.Manifest, lacksNamespace) {
		return nil
	}
	namespaced := lists.Filter(e.Manifest, func(o manifest.Object) bool {
		return o.Body != nil && !o.IsTest() && slices.Contains(namespacedKinds, o.Ref.Kind())
	})
	for _, ofChart := range lists.Group(namespaced, chartFolder) {
		placed := lists.Filter(ofChart, func(o manifest.Object) bool { return o.Body.GetNamespace() != "" })
		if len(placed) == len(ofChart) || len(placed) < max(3, 2*(len(ofChart)-len(placed))) {
			continue
		}
		for _, o := range ofChart {
			if o.Body.GetNamespace() != "" {
				continue
			}
			// An object that the user gives whole has none of the chart's labels.
			isKin := func(peer manifest.Object) bool { return sharedLabels(o.Body.GetLabels(), peer.Body.GetLabels()) > 0 }
			if peer, hasKin := lists.First(placed, isKin); hasKin {
				found = append(found, Straggler{o, peer})
			}
		}
	}
	return found
}

func chartFolder(o manifest.Object) string {
	return o.Template[:max(0, strings.LastIndex(o.Template, "templates/"))]
}

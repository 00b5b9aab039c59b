package manifest

import (
	"cmp"
	"slices"

	"github.com/seatrial/seatrial/harness/timeline"
)

// Scalers maps the short references of workloads to their HorizontalPodAutoscalers, and to custom resources of the same shape, such as KEDA's.
func (m Manifest) Scalers() map[timeline.Ref]Object {
	scalers := map[timeline.Ref]Object{}
	for _, o := range slices.Backward(m) {
		if name := o.Fields["spec.scaleTargetRef.name"]; name != "" {
			scalers[timeline.NewRef(cmp.Or(o.Fields["spec.scaleTargetRef.kind"], "Deployment"), name)] = o
		}
	}
	return scalers
}

package facts

import (
	"cmp"
	"slices"

	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/timeline"
)

// Scalers maps the short references of workloads to their HorizontalPodAutoscalers,
// and to custom resources of the same shape, such as KEDA's.
func Scalers(objects manifest.Manifest) map[timeline.Ref]manifest.Object {
	scalers := map[timeline.Ref]manifest.Object{}
	for _, o := range slices.Backward(objects) {
		if name := o.Text("spec", "scaleTargetRef", "name"); name != "" {
			scalers[timeline.NewRef(cmp.Or(o.Text("spec", "scaleTargetRef", "kind"), "Deployment"), name)] = o
		}
	}
	return scalers
}

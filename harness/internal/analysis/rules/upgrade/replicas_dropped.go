package upgrade

import (
	"cmp"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/harness/internal/analysis/evidence"
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/chart/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func replicasDropped() rules.Rule {
	return rules.Rule{
		ID: "replicas-dropped", Severity: result.Warning, Refines: []string{rules.Unexplained},
		Cause:   "An upgrade removed spec.replicas from a workload, usually to hand it to an autoscaler. Kubernetes then sets it to 1, and stops every other pod.",
		Engines: "All.",
		Fix: "keep rendering spec.replicas, and take its value from the live workload with lookup. Under Argo CD, where lookup finds nothing, " +
			"list it under the Application's ignoreDifferences, with RespectIgnoreDifferences=true.",
		Find: func(e evidence.Evidence) []rules.Finding {
			if !e.Redeploys() {
				return nil
			}
			var found []rules.Finding
			for _, workload := range e.Ordinary() {
				earlier, _ := e.Previous.Find(workload.Ref)
				before, _ := replicasOf(earlier)
				if _, set := replicasOf(workload); set || before == 0 || !manifest.IsWorkload(workload.Ref) {
					continue
				}
				// An engine that sends no count can change it only to the default.
				resets := e.EventsOf(workload.Ref, timeline.Changed).Where(func(event timeline.Event) bool {
					return event.ByEngine() && slices.Contains(event.Fields, "spec.replicas")
				})
				if len(resets) == 0 {
					continue
				}
				f := rules.About(workload.Ref).Citing(resets).
					Say("This %s scaled %s down to 1 replica, because the chart no longer sets spec.replicas.", e.Action, evidence.At(workload)).
					Quoting(fmt.Sprintf("The previous release set spec.replicas to %d.", before))
				if scalers := e.Where(func(o manifest.Object) bool { return scales(o, workload.Ref) }); len(scalers) > 0 {
					f.Objects = append(f.Objects, scalers[0].Ref)
					f = f.Say("One pod takes all the load until %s has scaled it up again.", evidence.At(scalers[0]))
				} else {
					f = f.WithFix("set spec.replicas again. If an autoscaler outside the chart manages it, take its value from the live workload with lookup.")
				}
				found = append(found, f)
			}
			return found
		},
	}
}

func replicasOf(o manifest.Object) (replicas int64, set bool) {
	if o.Body == nil {
		return 0, false
	}
	replicas, set, _ = unstructured.NestedInt64(o.Body.Object, "spec", "replicas") // null is an error, and is not set
	return replicas, set
}

// scales covers a HorizontalPodAutoscaler, and custom resources of the same shape, such as KEDA's.
func scales(o manifest.Object, workload timeline.Ref) bool {
	if o.Body == nil {
		return false
	}
	target, _, _ := unstructured.NestedStringMap(o.Body.Object, "spec", "scaleTargetRef")
	return target["name"] == workload.Name() && cmp.Or(target["kind"], "Deployment") == workload.Kind()
}

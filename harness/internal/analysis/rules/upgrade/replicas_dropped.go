package upgrade

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func replicasDropped() rules.Rule {
	return rules.Rule{
		ID: "replicas-dropped", Severity: result.Warning,
		Cause:   "An upgrade removed spec.replicas from a workload, usually to hand it to an autoscaler. Kubernetes then sets it to 1, and stops every other pod.",
		Engines: "All.",
		Fix: "keep rendering spec.replicas, and take its value from the live workload with lookup. Under Argo CD, where lookup finds nothing, " +
			"list it under the Application's ignoreDifferences, with RespectIgnoreDifferences=true.",
		Find: func(e facts.Step) []rules.Finding {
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
				found = append(found, explainDropped(e.Action, workload, before, e.Manifest.Scalers()).Citing(resets))
			}
			return found
		},
		Predict: func(p facts.Prediction) (found []rules.Finding) {
			scalers := p.Manifest.Scalers()
			for _, u := range p.Updates() {
				before, _ := replicasOf(u.Old)
				if _, set := replicasOf(u.New); !set && before > 1 && keepsPods(p, u) && !p.Keeps(u)("spec.replicas") {
					found = append(found, explainDropped(p.Action, u.New, before, scalers))
				}
			}
			return found
		},
	}
}

func explainDropped(action result.Action, workload manifest.Object, before int64, scalers map[timeline.Ref]manifest.Object) rules.Finding {
	f := rules.About(workload.Ref).At(workload.Ref, "spec").Quoting(fmt.Sprintf("The previous release set spec.replicas to %d.", before)).
		Say("This %s scales %s down to 1 replica, because the chart no longer sets spec.replicas.", action, facts.At(workload))
	scaler, scaled := scalers[manifest.Short(workload.Ref)]
	if !scaled {
		return f.WithFix("set spec.replicas again. If an autoscaler outside the chart manages it, take its value from the live workload with lookup.")
	}
	f.Objects = append(f.Objects, scaler.Ref)
	return f.Say("One pod takes all the load until %s has scaled it up again.", facts.At(scaler))
}

func replicasOf(o manifest.Object) (replicas int64, set bool) {
	if o.Body == nil {
		return 0, false
	}
	replicas, set, _ = unstructured.NestedInt64(o.Body.Object, "spec", "replicas") // null is an error, and is not set
	return replicas, set
}

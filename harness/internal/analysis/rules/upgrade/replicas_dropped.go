package upgrade

import (
	"fmt"
	"slices"
	"sync"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

var replicasDropped = rules.OfChanges(rules.Rule{
	ID: "replicas-dropped", Severity: result.Warning,
	Cause:   "An upgrade removed spec.replicas from a workload, usually to hand it to an autoscaler. Kubernetes then sets it to 1, and stops every other pod.",
	Engines: "All.",
	Fix: "keep rendering spec.replicas, and take its value from the live workload with lookup. Under Argo CD, where lookup finds nothing, " +
		"list it under the Application's ignoreDifferences, with RespectIgnoreDifferences=true.",
}, findDroppedReplicas)

func findDroppedReplicas(e facts.Step, changes facts.Changes, report rules.Report) {
	scalers := sync.OnceValue(func() map[timeline.Ref]manifest.Object { return facts.Scalers(e.Manifest) })
	for _, c := range changes.Current {
		wasSet, isSet := c.Old.Text("spec", "replicas") != "", c.New.Text("spec", "replicas") != ""
		if !wasSet || isSet || !c.KeepsPods() || !e.Order.IsOrdinary(c.New) || len(c.Changed("spec.replicas")) == 0 {
			continue
		}
		// An engine that sends no count can change it only to the default.
		resets := e.EventsOf(c.Ref, timeline.Changed).Where(func(event timeline.Event) bool {
			return event.ByEngine() && slices.Contains(event.Fields, "spec.replicas")
		})
		if len(resets) > 0 || changes.Foreseen && facts.ReplicasOf(c.Old) > 1 {
			report(explainDropped(e, c, scalers()).Citing(resets))
		}
	}
}

func explainDropped(e facts.Step, c *facts.Change, scalers map[timeline.Ref]manifest.Object) rules.Finding {
	f := rules.About(c.Ref).At(c.Ref, "spec").Quoting(fmt.Sprintf("The previous release set spec.replicas to %d.", facts.ReplicasOf(c.Old)))
	f = f.Say("This %s scales %s down to 1 replica, because the chart no longer sets spec.replicas.", e.Action, facts.At(c.New))
	scaler, scaled := scalers[manifest.Short(c.Ref)]
	if !scaled {
		return f.WithFix("set spec.replicas again. If an autoscaler outside the chart manages it, take its value from the live workload with lookup.")
	}
	return f.And(scaler.Ref).Say("One pod takes all the load until %s has scaled it up again.", facts.At(scaler))
}

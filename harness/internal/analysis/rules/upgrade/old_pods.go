package upgrade

import (
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

var oldPods = rules.Rule{
	ID: "old-pods", Severity: result.Warning, Varies: "info if the chart asks for it with OnDelete, a partition or a pause",
	Cause:   "The engine reported success while pods from an earlier template are still running.",
	Engines: "All, if the workload has the strategy OnDelete or a partition, or is paused. Any engine that does not wait, if the new pods never become ready.",
	Fix:     "fix whatever keeps the new pods from becoming ready, and deploy with an engine that waits.",
	Find: func(e facts.Step) []rules.Finding {
		if !e.Redeploys() || e.Claim != result.Succeeded {
			return nil
		}
		var found []rules.Finding
		for _, object := range e.Ordinary() {
			live, _ := e.Live.Find(object.Ref)
			if live.Workload == nil || live.Workload.Outdated == 0 {
				continue
			}
			f := rules.About(object.Ref).Citing(e.EventsOf(object.Ref, timeline.Changed)).
				Say("%s still runs %d of its pods on an earlier template.", facts.At(object), live.Workload.Outdated)
			switch {
			case live.Workload.IsRollingOut():
			case live.Workload.OnDelete:
				f = sayingOnDelete(f, object)
			case object.Ref.Kind() == "StatefulSet":
				f = f.As(result.Info).Say("Its partition keeps them there.").WithFix("lower spec.updateStrategy.rollingUpdate.partition when you are ready.")
			default:
				f = f.As(result.Info).Say("Its rollout is paused.").WithFix("set spec.paused to false when you are ready.")
			}
			found = append(found, f)
		}
		return found
	},
	Predict: func(p facts.Prediction) (found []rules.Finding) {
		for _, c := range p.Updates() {
			if c.KeepsPods() && p.Order.IsOrdinary(c.New) && facts.UpdatesOnDelete(c.New) && len(c.Changed(facts.PodTemplate)) > 0 {
				f := rules.About(c.Ref).Say("%s goes on running its pods on an earlier template.", facts.At(c.New))
				found = append(found, sayingOnDelete(f, c.New))
			}
		}
		return found
	},
}

func sayingOnDelete(f rules.Finding, workload manifest.Object) rules.Finding {
	return f.As(result.Info).At(workload.Ref, "spec.updateStrategy.type").
		Say("Its strategy is OnDelete, so no engine replaces them.").WithFix("delete each pod when you are ready, or use RollingUpdate.")
}

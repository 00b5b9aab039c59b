package upgrade

import (
	"slices"

	"github.com/seatrial/seatrial/harness/internal/analysis/evidence"
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/chart/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func objectLeftBehind() rules.Rule {
	return rules.Rule{
		ID: "object-left-behind", Severity: result.Info, Varies: "a warning where the chart did not choose it",
		Cause:   "An object outlives an uninstall, or its removal from the chart: it has the keep policy, is a hook, or came from crds/.",
		Engines: "All. Argo CD removes hooks together with the Application; Helm and Flux leave them.",
		Fix:     "delete it by hand, or see why the engine could not.",
		Find: func(e evidence.Evidence) []rules.Finding {
			if e.Claim != result.Succeeded {
				return nil
			}
			var kept, hooks, crds, others []timeline.Ref
			for _, object := range departed(e) {
				switch {
				case !e.Live.Has(object.Ref), object.IsTest(): // a test stays, so that its log can be read
				case object.Keep:
					kept = append(kept, object.Ref)
				case e.Order.IsHook(object):
					hooks = append(hooks, object.Ref)
				case object.FromCRDs:
					crds = append(crds, object.Ref)
				default:
					others = append(others, object.Ref)
				}
			}
			left := func(objects []timeline.Ref, why string) rules.Finding {
				return rules.About(objects...).Citing(evidence.Having(e.Events, timeline.Claimed)).Say("This %s left %s in place%s.", e.Action, rules.Few(objects), why)
			}
			return slices.DeleteFunc([]rules.Finding{
				left(kept, ", as helm.sh/resource-policy: keep asks").WithFix("none, if that is meant."),
				left(hooks, ": a hook goes only by its delete policy").WithFix("add hook-succeeded to helm.sh/hook-delete-policy, if nothing needs it afterwards."),
				left(crds, ": no engine deletes what crds/ holds").WithFix("none, if that is meant. Deleting a CRD deletes all its resources."),
				left(others, "").As(result.Warning),
			}, func(f rules.Finding) bool { return len(f.Objects) == 0 })
		},
	}
}

// departed lists the objects that this step took out of the release.
func departed(e evidence.Evidence) manifest.Manifest {
	if e.Action == result.Uninstall {
		return e.Manifest
	}
	return slices.DeleteFunc(slices.Clone(e.Previous), func(o manifest.Object) bool {
		_, stays := e.Manifest.Find(o.Ref)
		return stays
	})
}

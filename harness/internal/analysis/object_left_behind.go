package analysis

import (
	"slices"

	"github.com/seatrial/seatrial/harness/internal/chart/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func objectLeftBehind() Rule {
	return Rule{
		ID: "object-left-behind", Severity: result.Info, Varies: "a warning where the chart did not choose it",
		Cause:   "An object outlives an uninstall, or its removal from the chart: it has the keep policy, is a hook, or came from crds/.",
		Engines: "All. Argo CD removes hooks together with the Application; Helm and Flux leave them.",
		Fix:     "delete it by hand, or see why the engine could not.",
		find: func(e Evidence) []finding {
			if e.Claim != result.Succeeded {
				return nil
			}
			var kept, hooks, crds, others []timeline.Ref
			for _, object := range e.departed() {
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
			left := func(objects []timeline.Ref, why string) finding {
				return about(objects...).citing(having(e.Events, timeline.Claimed)).say("This %s left %s in place%s.", e.Action, few(objects), why)
			}
			return slices.DeleteFunc([]finding{
				left(kept, ", as helm.sh/resource-policy: keep asks").fix("none, if that is meant."),
				left(hooks, ": a hook goes only by its delete policy").fix("add hook-succeeded to helm.sh/hook-delete-policy, if nothing needs it afterwards."),
				left(crds, ": no engine deletes what crds/ holds").fix("none, if that is meant. Deleting a CRD deletes all its resources."),
				left(others, "").as(result.Warning),
			}, func(f finding) bool { return len(f.Objects) == 0 })
		},
	}
}

// departed lists the objects that this step took out of the release.
func (e Evidence) departed() manifest.Manifest {
	if e.Action == result.Uninstall {
		return e.Manifest
	}
	return slices.DeleteFunc(slices.Clone(e.Previous), func(o manifest.Object) bool {
		_, stays := e.Manifest.Find(o.Ref)
		return stays
	})
}

package upgrade

import (
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/engine/lifecycle"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func crdMoved() rules.Rule {
	return rules.Rule{
		ID: "crd-moved", Severity: result.Error, Varies: "a warning if the upgrade goes well in spite of it",
		Cause:   "A CRD moved between templates/ and crds/. Helm deletes one that leaves templates/, with all its resources. It refuses to take over one that was installed from crds/.",
		Engines: "Helm in both directions. Flux deletes the CRD too, but takes one over. Argo CD makes no difference between the two folders.",
		Fix:     "move the CRD back. Release a version that has it in templates/ with helm.sh/resource-policy: keep, and move it to crds/ only when every release has been upgraded to that.",
		Find: func(e facts.Step) []rules.Finding {
			if !e.Redeploys() {
				return nil
			}
			deleted, unowned := movedCRDs(e, func(earlier manifest.Object) bool { return wasDeleted(e, earlier.Ref) })
			var found []rules.Finding
			if len(deleted) > 0 {
				found = append(found, crdsDeleted(e, deleted))
			}
			// Helm names only the first that it refuses.
			named := slices.ContainsFunc(unowned, func(crd manifest.Object) bool { return strings.Contains(e.Message, `"`+crd.Ref.Name()+`"`) })
			if e.Refused() && named && strings.Contains(e.Message, "invalid ownership metadata") {
				found = append(found, explainUnowned(unowned).Quoting(e.Message))
			}
			return found
		},
		Predict: func(p facts.Prediction) (found []rules.Finding) {
			if !p.Redeploys() || p.Semantics.CRDs == lifecycle.ManageCRDs {
				return nil
			}
			deleted, unowned := movedCRDs(p.Step, func(earlier manifest.Object) bool { return wouldPrune(p, earlier) })
			if len(deleted) > 0 {
				found = append(found, sayingMoved(rules.About(deleted.Refs()...), p.Action, deleted).As(result.Warning))
			}
			if len(unowned) > 0 && !p.Semantics.TakesOwnership {
				found = append(found, explainUnowned(unowned))
			}
			return found
		},
	}
}

// movedCRDs lists those that went to crds/ and are deleted for it, and those that came from there.
func movedCRDs(e facts.Step, isDeleted func(earlier manifest.Object) bool) (deleted, unowned manifest.Manifest) {
	previous := e.Previous.ByRef()
	for _, crd := range e.Where(func(o manifest.Object) bool { return o.Ref.Kind() == crdKind }) {
		switch earlier, known := previous[crd.Ref]; {
		case !known:
		case crd.FromCRDs && e.Order.IsOrdinary(earlier) && isDeleted(earlier):
			deleted = append(deleted, crd)
		case earlier.FromCRDs && e.Order.IsOrdinary(crd):
			unowned = append(unowned, crd)
		}
	}
	return deleted, unowned
}

func explainUnowned(crds manifest.Manifest) rules.Finding {
	return rules.About(crds.Refs()...).
		Say("The chart moved %s from crds/ to templates/. Helm does not mark what it installs from crds/ as part of the release, so it now refuses to take that over.", rules.Few(crds.Refs())).
		WithFix("upgrade once with --take-ownership (Helm 3.17 or later), or first %s. Do not delete the CRD, because that deletes all its resources.", adoption)
}

func sayingMoved(f rules.Finding, action result.Action, crds manifest.Manifest) rules.Finding {
	return f.Say("This %s deletes %s, because the chart moved that from templates/ to crds/, which is not part of the release.", action, rules.Few(crds.Refs())).Say(takesResources)
}

func crdsDeleted(e facts.Step, crds manifest.Manifest) rules.Finding {
	var kinds []string
	for _, object := range crds {
		crd, _ := manifest.As[apiextensionsv1.CustomResourceDefinition](object, crdKind)
		kinds = append(kinds, crd.Spec.Names.Kind)
	}
	var resources []timeline.Ref
	for _, event := range facts.Having(e.Events, timeline.Deleted) {
		if slices.Contains(kinds, event.Object.Kind()) && !slices.Contains(resources, event.Object) {
			resources = append(resources, event.Object)
		}
	}
	f := sayingMoved(citingDeletion(e, rules.About(slices.Concat(crds.Refs(), resources)...), crds.Refs()...), e.Action, crds)
	if len(resources) > 0 {
		f = f.Citing(e.EventsOf(resources[0], timeline.Deleted)).Say("Here it took %s.", rules.Few(resources))
	}
	if !e.Refused() && len(e.HealthProblems()) == 0 {
		return f.As(result.Warning)
	}
	return f
}

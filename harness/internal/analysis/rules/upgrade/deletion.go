package upgrade

import (
	"fmt"
	"slices"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/engine/lifecycle"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

const (
	claimKind = "PersistentVolumeClaim"
	crdKind   = "CustomResourceDefinition"

	// adoption is how Helm comes to accept an object that it did not create as part of a release.
	adoption       = "give the live object the label app.kubernetes.io/managed-by=Helm and the annotations meta.helm.sh/release-name and meta.helm.sh/release-namespace"
	takesResources = "Deleting a CRD deletes all its resources, in every namespace."
	// protection is what keeps every engine from deleting an object that has left the chart.
	protection = "helm.sh/resource-policy: keep and argocd.argoproj.io/sync-options: Prune=false"
)

// departed lists the objects that this step took out of the release.
func departed(e facts.Step) manifest.Manifest {
	if e.Action == result.Uninstall {
		return e.Manifest
	}
	current := e.Manifest.ByRef()
	return slices.DeleteFunc(slices.Clone(e.Previous), func(o manifest.Object) bool {
		_, stays := current[o.Ref]
		return stays
	})
}

// wouldPrune reports whether the engine would delete an object of the previous release that this one lacks.
func wouldPrune(p facts.Prediction, o manifest.Object) bool {
	tracked := !p.Order.IsHook(o) && (!o.FromCRDs || p.Semantics.CRDs == lifecycle.ManageCRDs) && !isUntrackedCRD(p.Step, o)
	protected := o.Keep && !p.Semantics.PrunesKept || p.HasSyncOption(o, "Prune=false") || p.HasSyncOption(o, "Prune=confirm")
	return p.Semantics.Prunes && tracked && !protected
}

// isUntrackedCRD holds under Argo CD, which puts its tracking annotation on no CRD, and so never deletes one.
func isUntrackedCRD(e facts.Step, o manifest.Object) bool {
	return o.Ref.Kind() == crdKind && e.Order.Syncs && !e.Order.IgnoresHooks
}

// wasDeleted reports whether an object went in this step, or is terminating. A deletion cannot be taken back.
func wasDeleted(e facts.Step, ref timeline.Ref) bool {
	live, _ := e.Live.Find(ref)
	return live.Terminating || e.Events.Has(ref, timeline.Deleted)
}

// citingDeletion adds the evidence for wasDeleted.
func citingDeletion(e facts.Step, f rules.Finding, refs ...timeline.Ref) rules.Finding {
	for _, ref := range refs {
		f = f.Citing(e.EventsOf(ref, timeline.Deleted))
		if live, _ := e.Live.Find(ref); len(live.Finalizers) > 0 {
			f = f.Quoting(fmt.Sprintf("%s is terminating, and waits for %s.", ref, rules.List(live.Finalizers)))
		} else if live.Terminating {
			f = f.Quoting(fmt.Sprintf("%s is terminating.", ref))
		}
	}
	return f
}

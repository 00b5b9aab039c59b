package upgrade

import (
	"fmt"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/timeline"
)

const (
	// adoption is how Helm comes to accept an object that it did not create as part of a release.
	adoption       = "give the live object the label app.kubernetes.io/managed-by=Helm and the annotations meta.helm.sh/release-name and meta.helm.sh/release-namespace"
	takesResources = "Deleting a CRD deletes all its resources, in every namespace."
	// protection is what keeps every engine from deleting an object that has left the chart.
	protection = "helm.sh/resource-policy: keep and argocd.argoproj.io/sync-options: Prune=false"
)

// departed lists the objects that the step takes out of the release, and that pass the test.
func departed(changes facts.Changes, keep func(*facts.Change) bool) (objects manifest.Manifest) {
	for _, c := range changes.Departed {
		if keep(c) {
			objects = append(objects, c.Old)
		}
	}
	return objects
}

func isDeleted(c *facts.Change) bool { return c.Effect == facts.EffectDelete }

// citingDeletion adds what the cluster showed of it.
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

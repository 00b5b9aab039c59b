package lint

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/engine/lifecycle"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/input/script"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
)

// stand takes a live release for the outcome of an install.
func (w *walk) stand(s step, planned script.Step, id engine.ID, semantics lifecycle.Semantics) step {
	w.live = planned.Live
	w.kinds.Learn(w.live.Manifest)
	release := w.script.ReleaseOf(planned, w.namespace)
	release.Revision = w.live.Revision
	live := w.liveObjects()
	// What somebody has deleted is made again. A cluster's CRDs are not read in full.
	present := lists.Filter(w.live.Manifest, func(o manifest.Object) bool {
		return live[w.kinds.Identity(o, w.namespace)] != nil || semantics.Order.IsHook(o)
	})
	// An upgrade takes the keep policy from the live object, and not from the stored manifest.
	for i, o := range present {
		if body := live[w.kinds.Identity(o, w.namespace)]; body != nil {
			present[i].Keep = manifest.New(body, "").Keep
		}
	}
	w.history = []revision{{release: release, version: w.live.Version, engine: id, objects: present, storedFromClient: !w.live.IsServerSide}}
	for _, body := range w.live.Objects {
		if slices.Contains([]string{"Secret", "ConfigMap", "ServiceAccount", "PersistentVolumeClaim"}, body.GetKind()) {
			w.supplied = append(w.supplied, manifest.New(body, ""))
		}
	}
	w.supplied = w.without(w.supplied, present)
	s.Status, s.Message, s.stands = result.Skipped, "the release is installed already", true
	s.prediction = facts.Prediction{
		Step:      facts.Of(facts.Evidence{Action: result.Install, Order: semantics.Order, Manifest: present, Namespace: w.namespace}),
		Semantics: semantics, Kubernetes: w.cluster.Kubernetes,
	}
	return s
}

func (w *walk) liveObjects() map[manifest.Identity]*unstructured.Unstructured {
	live := map[manifest.Identity]*unstructured.Unstructured{}
	for _, body := range w.live.Objects {
		id := manifest.IdentityOf(body)
		if live[id] = body; id.Namespace == "" && manifest.IsCustomGroup(id.GroupKind.Group) {
			w.kinds[id.GroupKind] = true
		}
	}
	return live
}

// meetLive completes the upgrade of a live release. An object that the chart brings in may be in the cluster already.
func (w *walk) meetLive(p *facts.Prediction) {
	p.LiveRelease = &facts.LiveRelease{Name: w.script.Release, Manifest: w.live.Manifest, APIVersions: w.live.APIVersions}
	p.SameChart = false
	live := w.liveObjects()
	p.Leftovers = lists.Filter(w.without(p.Manifest, p.Previous), func(o manifest.Object) bool {
		return live[w.kinds.Identity(o, w.namespace)] != nil && !p.Order.IsHook(o)
	})
	p.Supplied = w.without(p.Supplied, p.Manifest)
}

package run

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/render"
	"github.com/seatrial/seatrial/harness/internal/suggest"
	"github.com/seatrial/seatrial/harness/timeline"
)

// nameObjects gives every rendered object a reference of its own.
func (r *Run) nameObjects() {
	clusterScoped := render.Kinds{}
	clusterScoped.Learn(r.everyObject())
	for _, object := range r.everyObject() {
		if r.isClusterScoped(object) {
			clusterScoped[object.Body.GroupVersionKind().GroupKind()] = true
		}
	}
	r.names = manifest.NewNames(r.Namespace, func(kind schema.GroupKind) bool { return clusterScoped[kind] }, r.everyObject())
	for i, objects := range r.prerendered {
		r.prerendered[i] = r.names.Qualify(objects)
	}
	r.appliedDuring = r.names.Qualify(r.appliedDuring)
}

func (r *Run) namespaceOf(ref timeline.Ref) string {
	id, _ := r.names.Lookup(ref)
	return cmp.Or(id.Namespace, r.Namespace)
}

// checkName refuses a reference from a scenario that could stand for several objects, or that adds what no object here needs.
func (r *Run) checkName(ref timeline.Ref) error {
	alike := r.names.Alike(ref)
	if slices.Contains(alike, ref) || len(alike) == 0 && ref == manifest.Short(ref) {
		return nil
	}
	if len(alike) == 0 {
		alike = []timeline.Ref{manifest.Short(ref)}
	}
	return suggest.Unknown("object", string(ref), alike)
}

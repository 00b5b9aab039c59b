package release

import (
	"reflect"
	"slices"

	"github.com/seatrial/seatrial/harness/internal/input/gitops/checkout"
	"github.com/seatrial/seatrial/harness/timeline"
)

// Neighbors are the objects that the repository applies to a release's cluster, some of which its chart may rely on.
// Releases share them. A nil one has none.
type Neighbors struct {
	Objects []checkout.Object
	// byRef goes by what an object is or makes, such as the Secret of an ExternalSecret.
	byRef  map[timeline.Ref][]checkout.Object
	byKind map[string][]checkout.Object
}

// NewNeighbors indexes objects.
func NewNeighbors(objects []checkout.Object) *Neighbors {
	n := &Neighbors{Objects: objects, byRef: map[timeline.Ref][]checkout.Object{}, byKind: map[string][]checkout.Object{}}
	for _, o := range objects {
		kind, name := o.Makes()
		if kind == "" && (o.GroupVersionKind().Group == "" || IsClass(o.GetKind())) {
			kind, name = o.GetKind(), o.GetName()
		}
		if kind != "" {
			n.byRef[timeline.NewRef(kind, name)] = append(n.byRef[timeline.NewRef(kind, name)], o)
		}
		n.byKind[o.GetKind()] = append(n.byKind[o.GetKind()], o)
	}
	return n
}

// OfKind lists those of a kind.
func (n *Neighbors) OfKind(kind string) []checkout.Object {
	if n == nil {
		return nil
	}
	return n.byKind[kind]
}

// Neighbor prefers one that was built together with the release, since a repository may apply one name to several clusters.
func (r *Release) Neighbor(ref timeline.Ref, namespace string) (found checkout.Object, exists bool) {
	if r.Neighbors == nil {
		return found, false
	}
	for _, o := range r.Neighbors.byRef[ref] {
		if namespace != "" && o.GetNamespace() != "" && o.GetNamespace() != namespace && !IsClass(ref.Kind()) {
			continue
		}
		if found, exists = o, true; slices.Equal(o.Trail, r.Definition.Trail) {
			break
		}
	}
	return found, exists
}

// ChangedSince lists the Secrets, ConfigMaps, ServiceAccounts and claims that differ or have gone, by their namespaces.
func (n *Neighbors) ChangedSince(earlier *Neighbors) map[string][]timeline.Ref {
	changed := map[string][]timeline.Ref{}
	if n == nil || earlier == nil {
		return changed
	}
	for ref, objects := range earlier.byRef {
		for _, old := range objects {
			isSame := func(o checkout.Object) bool { return reflect.DeepEqual(o.Object, old.Object) }
			if slices.Contains([]string{"Secret", "ConfigMap", "ServiceAccount", "PersistentVolumeClaim"}, ref.Kind()) && !slices.ContainsFunc(n.byRef[ref], isSame) {
				changed[old.GetNamespace()] = append(changed[old.GetNamespace()], ref)
			}
		}
	}
	return changed
}

package manifest

import (
	"cmp"
	"slices"
	"sync"

	"github.com/fluxcd/cli-utils/pkg/object"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/seatrial/seatrial/harness/timeline"
)

// Identity tells an object from every other in a cluster. Its Namespace is empty if its kind has none.
type Identity = object.ObjMetadata

// IdentityOf reads an object's identity as it stands. A rendered object may leave its namespace to the engine.
func IdentityOf(body *unstructured.Unstructured) Identity {
	return Identity{GroupKind: body.GroupVersionKind().GroupKind(), Namespace: body.GetNamespace(), Name: body.GetName()}
}

// Short is a reference without its group and namespace, as engines and the API server name an object.
func Short(ref timeline.Ref) timeline.Ref { return timeline.NewRef(ref.Kind(), ref.Name()) }

// Names gives each object of a run a reference that stands for it alone, and never changes.
// That is Kind/name, unless another object is alike: then a namespace other than the release's, or a custom group, is added.
// It is safe for concurrent use.
type Names struct {
	home          string
	clusterScoped func(schema.GroupKind) bool

	mu         sync.Mutex
	refs       map[Identity]timeline.Ref
	identities map[timeline.Ref]Identity
	// alike lists the objects that share each Kind/name.
	alike map[timeline.Ref][]Identity
}

// NewNames starts from the rendered objects, so that their references do not depend on which is seen first.
// Home is the release's namespace.
func NewNames(home string, clusterScoped func(schema.GroupKind) bool, rendered Manifest) *Names {
	n := &Names{
		home: home, clusterScoped: clusterScoped,
		refs: map[Identity]timeline.Ref{}, identities: map[timeline.Ref]Identity{}, alike: map[timeline.Ref][]Identity{},
	}
	var all []Identity
	for _, o := range rendered {
		id := n.Identity(o)
		all = append(all, id)
		// What a pod needs is in its own namespace, whether or not anything creates it there.
		for _, needed := range slices.Concat(o.Needs, o.ReadsAtStart) {
			all = append(all, beside(id, needed))
		}
	}
	for _, id := range all {
		n.note(id)
	}
	for _, id := range all {
		n.Ref(id)
	}
	return n
}

// Identity is that of a rendered object once it is in the cluster.
func (n *Names) Identity(o Object) Identity {
	id := IdentityOf(o.Body)
	id.Name = o.Ref.Name() // the engine may have generated it
	return n.placed(id)
}

func (n *Names) placed(id Identity) Identity {
	if id.Namespace = cmp.Or(id.Namespace, n.home); n.clusterScoped(id.GroupKind) {
		id.Namespace = ""
	}
	return id
}

// beside is the Secret, ConfigMap, ServiceAccount or claim that the pods of an object name.
func beside(user Identity, needed timeline.Ref) Identity {
	return Identity{GroupKind: schema.GroupKind{Kind: needed.Kind()}, Namespace: user.Namespace, Name: needed.Name()}
}

// note needs n.mu, or a Names that is not shared yet.
func (n *Names) note(id Identity) []Identity {
	short := timeline.NewRef(id.GroupKind.Kind, id.Name)
	if !slices.Contains(n.alike[short], id) {
		n.alike[short] = append(n.alike[short], id)
	}
	return n.alike[short]
}

// Ref is the reference of an object. An identity without a namespace is in the release's, if its kind has any.
func (n *Names) Ref(id Identity) timeline.Ref {
	id = n.placed(id)
	n.mu.Lock()
	defer n.mu.Unlock()
	if ref, known := n.refs[id]; known {
		return ref
	}
	alike := n.note(id)
	withGroup := IsCustomGroup(id.GroupKind.Group) && slices.ContainsFunc(alike, func(other Identity) bool { return other.GroupKind != id.GroupKind })
	withNamespace := id.Namespace != n.home && slices.ContainsFunc(alike, func(other Identity) bool {
		return other.GroupKind == id.GroupKind && other.Namespace != id.Namespace
	})
	ref := spell(id, withGroup, withNamespace)
	// An object that was seen earlier keeps the short form.
	for _, longer := range []timeline.Ref{spell(id, withGroup, true), spell(id, true, true), timeline.Ref(id.GroupKind.Kind + ".core/" + id.Name)} {
		if _, taken := n.identities[ref]; taken {
			ref = longer
		}
	}
	n.refs[id], n.identities[ref] = ref, id
	return ref
}

func spell(id Identity, withGroup, withNamespace bool) timeline.Ref {
	kind, name := id.GroupKind.Kind, id.Name
	if withGroup {
		kind = id.GroupKind.String()
	}
	if withNamespace && id.Namespace != "" {
		name = id.Namespace + "/" + name
	}
	return timeline.NewRef(kind, name)
}

// Lookup finds the object behind a reference that Ref has given.
func (n *Names) Lookup(ref timeline.Ref) (Identity, bool) {
	n.mu.Lock()
	defer n.mu.Unlock()
	id, known := n.identities[ref]
	return id, known
}

// Alike lists the references of the known objects that have the kind and name of ref.
func (n *Names) Alike(ref timeline.Ref) (refs []timeline.Ref) {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, id := range n.alike[Short(ref)] {
		refs = append(refs, n.refs[id])
	}
	return refs
}

// Needs gives the references of what the pods of an object name.
func (n *Names) Needs(user Identity, needs []timeline.Ref) []timeline.Ref {
	var refs []timeline.Ref
	for _, needed := range needs {
		refs = append(refs, n.Ref(beside(user, needed)))
	}
	return refs
}

// Qualify is a copy of a manifest in which every reference stands for one object.
func (n *Names) Qualify(objects Manifest) Manifest {
	objects = slices.Clone(objects)
	for i, o := range objects {
		id := n.Identity(o)
		objects[i].Ref, objects[i].Needs, objects[i].ReadsAtStart = n.Ref(id), n.Needs(id, o.Needs), n.Needs(id, o.ReadsAtStart)
	}
	return objects
}

package live

import (
	"cmp"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/seatrial/seatrial/harness/internal/manifest"
)

// Index finds a snapshot's objects, so that the work on one release does not grow with the others.
type Index struct {
	*Snapshot
	byIdentity   map[manifest.Identity]*unstructured.Unstructured
	byController map[types.UID][]*unstructured.Unstructured
	// inNamespace leaves out the Events, which are in warnings.
	inNamespace, warnings map[string][]*unstructured.Unstructured
}

// Index holds until the snapshot's objects change.
func (s *Snapshot) Index() *Index {
	x := &Index{
		Snapshot: s, byIdentity: map[manifest.Identity]*unstructured.Unstructured{}, byController: map[types.UID][]*unstructured.Unstructured{},
		inNamespace: map[string][]*unstructured.Unstructured{}, warnings: map[string][]*unstructured.Unstructured{},
	}
	for _, object := range s.Objects {
		id := manifest.IdentityOf(object)
		if id.GroupKind == eventKind {
			x.warnings[id.Namespace] = append(x.warnings[id.Namespace], object)
			continue
		}
		x.byIdentity[id], x.inNamespace[id.Namespace] = object, append(x.inNamespace[id.Namespace], object)
		if controller := metav1.GetControllerOfNoCopy(object); controller != nil {
			x.byController[controller.UID] = append(x.byController[controller.UID], object)
		}
	}
	return x
}

// placed is the identity that an object has in the cluster.
func (x *Index) placed(id manifest.Identity, home string) manifest.Identity {
	if id.Namespace = cmp.Or(id.Namespace, home); x.isClusterScoped(id.GroupKind) {
		id.Namespace = ""
	}
	return id
}

// ownedBy lists the live objects of a release, all that they control, and what their pods cannot start without.
func (x *Index) ownedBy(r *Release) (own []*unstructured.Unstructured) {
	told := map[*unstructured.Unstructured]bool{nil: true}
	add := func(objects ...*unstructured.Unstructured) {
		for _, object := range objects {
			if !told[object] {
				own, told[object] = append(own, object), true
			}
		}
	}
	for _, object := range slices.Concat(r.Manifest, r.Previous) {
		add(x.byIdentity[x.placed(manifest.IdentityOf(object.Body), r.Namespace)])
	}
	for _, namespace := range r.namespaces() {
		if object := x.byIdentity[manifest.Identity{GroupKind: namespaceKind, Name: namespace}]; object != nil && object.GetDeletionTimestamp() != nil {
			add(object)
		}
	}
	for i := 0; i < len(own); i++ {
		add(x.byController[own[i].GetUID()]...)
		if pod := (manifest.Object{Body: own[i]}).PodSpec(); pod != nil && own[i].GroupVersionKind().GroupKind() != replicaSetKind {
			for _, needed := range manifest.Needs(pod) {
				add(x.byIdentity[manifest.Identity{GroupKind: schema.GroupKind{Kind: needed.Kind()}, Namespace: own[i].GetNamespace(), Name: needed.Name()}])
			}
		}
	}
	return own
}

// neighbours lists the other objects of a release's namespaces that its pods may dial, wait for, or have meant.
func (x *Index) neighbours(r *Release, own []*unstructured.Unstructured) (others []*unstructured.Unstructured) {
	isOwn := map[*unstructured.Unstructured]bool{}
	for _, object := range own {
		isOwn[object] = true
	}
	kinds := coreKinds()
	for _, namespace := range r.namespaces() {
		for _, object := range x.inNamespace[namespace] {
			if !isOwn[object] && slices.Contains(kinds, object.GroupVersionKind().GroupKind()) {
				others = append(others, object)
			}
		}
	}
	return others
}

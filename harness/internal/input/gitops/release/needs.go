package release

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/harness/internal/input/crds"
	"github.com/seatrial/seatrial/harness/internal/input/gitops/checkout"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/timeline"
)

// Needed is an object that a chart relies on, and that the repository applies beside it.
type Needed struct {
	Ref timeline.Ref
	// Body is fit for a test cluster. It has no namespace if it is in the release's.
	Body map[string]any
	// HasPlaceholders marks a Secret whose true values are not known.
	HasPlaceholders bool
	// From is the repository's own object.
	From checkout.Object
}

// IsLike reports whether two stand for one object of a cluster.
func (n Needed) IsLike(other Needed) bool {
	return n.Ref == other.Ref && n.namespace() == other.namespace()
}

// IsBeside holds for one in the release's own namespace.
func (n Needed) IsBeside() bool { return n.namespace() == "" }

func (n Needed) namespace() string {
	return (&unstructured.Unstructured{Object: n.Body}).GetNamespace()
}

// Needs picks from the release's neighbors the Secrets, ConfigMaps, ServiceAccounts, claims, classes and CRDs that the rendered objects name and lack.
func (r *Release) Needs(rendered manifest.Manifest) (all []Needed, err error) {
	seen := map[string]bool{}
	for _, user := range rendered {
		namespace := cmp.Or(user.Body.GetNamespace(), r.Namespace)
		for _, ref := range slices.Concat(user.Needs, user.ReadsAtStart) {
			key := namespace + "/" + string(ref)
			if _, inChart := rendered.Find(ref); inChart || seen[key] {
				continue
			}
			seen[key] = true
			neighbor, found := r.Neighbor(ref, namespace)
			if !found {
				continue
			}
			needed, err := forTestCluster(neighbor, ref, rendered.KeysOf(ref))
			if err != nil {
				return nil, err
			}
			if user.Body.GetNamespace() != "" && namespace != r.Namespace {
				(&unstructured.Unstructured{Object: needed.Body}).SetNamespace(namespace)
			}
			all = append(all, needed)
		}
	}
	for _, ref := range ClassesOf(rendered) {
		if class, found := r.Neighbor(ref, ""); found {
			all = append(all, Needed{Ref: ref, Body: StandInFor(&class.Unstructured), From: class})
		}
	}
	for _, crd := range r.CRDsFor(rendered) {
		all = append(all, Needed{Ref: crd.Ref, Body: crd.Body.Object})
	}
	return all, nil
}

// forTestCluster leaves out all that ties an object to the user's cluster. Keys are those that pods read.
func forTestCluster(o checkout.Object, ref timeline.Ref, keys []string) (Needed, error) {
	metadata := map[string]any{"name": ref.Name()}
	needed := Needed{Ref: ref, From: o, Body: map[string]any{"apiVersion": "v1", "kind": ref.Kind(), "metadata": metadata}}
	switch ref.Kind() {
	case "PersistentVolumeClaim":
		resources, _, _ := unstructured.NestedFieldNoCopy(o.Object, "spec", "resources")
		needed.Body["spec"] = map[string]any{"accessModes": []any{"ReadWriteOnce"}, "resources": resources}
	case "ConfigMap":
		for _, section := range []string{"data", "binaryData"} {
			if o.Object[section] != nil {
				needed.Body[section] = o.Object[section]
			}
		}
	case "Secret":
		data, err := o.Data()
		if err != nil {
			return needed, fmt.Errorf("its pods read %w", err)
		}
		for _, key := range keys {
			if _, known := data.Values[key]; !known && data.Open {
				data.Values[key] = checkout.Placeholder
			}
		}
		encoded := map[string]any{}
		for key, value := range data.Values {
			encoded[key] = base64.StdEncoding.EncodeToString([]byte(value))
			needed.HasPlaceholders = needed.HasPlaceholders || value == checkout.Placeholder
		}
		if needed.Body["data"] = encoded; needed.HasPlaceholders || data.Open {
			needed.HasPlaceholders, metadata["labels"] = true, map[string]any{"seatrial.dev/placeholder": "true"}
		}
	}
	return needed, nil
}

// CRDsFor picks from the release's neighbors the CRDs that the rendered objects need and lack, each fit for a test cluster.
func (r *Release) CRDsFor(rendered manifest.Manifest) (all manifest.Manifest) {
	for _, o := range r.Neighbors.OfKind("CustomResourceDefinition") {
		_, inChart := rendered.Find(timeline.NewRef(o.GetKind(), o.GetName()))
		if !inChart && slices.ContainsFunc(rendered, func(user manifest.Object) bool {
			return user.Body.GetKind() == o.Text("spec", "names", "kind") && user.Body.GroupVersionKind().Group == o.Text("spec", "group")
		}) {
			all = append(all, manifest.New(crds.ForTestCluster(&o.Unstructured), ""))
		}
	}
	return all.CRDs()
}

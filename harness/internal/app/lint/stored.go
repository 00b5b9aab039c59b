package lint

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/harness/internal/engine/lifecycle"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
)

// leftAfter is what a step leaves in the cluster beside the release's own objects.
func (w *walk) leftAfter(p facts.Prediction) manifest.Manifest {
	ran := p.Where(func(o manifest.Object) bool { return p.Order.Phase(o, p.Action) != lifecycle.Never })
	dropped := w.without(p.Previous, p.Where(func(o manifest.Object) bool { return !p.Order.IsHook(o) }))
	if p.Action == result.Uninstall {
		dropped = p.Manifest
	}
	kept := slices.DeleteFunc(slices.Clone(dropped), func(o manifest.Object) bool {
		stays := !p.Semantics.Prunes && p.Action != result.Uninstall || o.Keep && !p.Semantics.PrunesKept || o.FromCRDs && p.Semantics.CRDs != lifecycle.ManageCRDs
		return p.Order.IsHook(o) || !stays
	})
	hooks := slices.DeleteFunc(slices.Clone(ran), func(o manifest.Object) bool {
		return !p.Order.IsHook(o) || slices.ContainsFunc(o.DeletePolicies, func(policy string) bool {
			return strings.EqualFold(strings.ReplaceAll(policy, "-", ""), "HookSucceeded")
		})
	})
	return slices.Concat(w.without(slices.Concat(w.leftovers, kept), ran), hooks)
}

// without leaves out the objects that are among the others.
func (w *walk) without(objects, others manifest.Manifest) manifest.Manifest {
	known := make(map[manifest.Identity]bool, len(others))
	for _, other := range others {
		known[w.identity(other)] = true
	}
	return slices.DeleteFunc(slices.Clone(objects), func(o manifest.Object) bool { return known[w.identity(o)] })
}

func (w *walk) identity(o manifest.Object) manifest.Identity {
	id := manifest.IdentityOf(o.Body)
	if id.Namespace = cmp.Or(id.Namespace, w.namespace); w.kinds.isClusterScoped(id.GroupKind) {
		id.Namespace = ""
	}
	return id
}

// stored lists what lookup would find.
func (w *walk) stored(order lifecycle.Order) []*unstructured.Unstructured {
	var all []*unstructured.Unstructured
	for _, object := range w.latest().objects {
		if !order.IsHook(object) {
			all = append(all, w.asStored(object, !object.FromCRDs))
		}
	}
	for _, object := range slices.Concat(w.leftovers, w.supplied) {
		all = append(all, w.asStored(object, false))
	}
	for _, name := range []string{w.namespace, "default", "kube-system"} {
		all = append(all, &unstructured.Unstructured{Object: map[string]any{"apiVersion": "v1", "kind": "Namespace", "metadata": map[string]any{"name": name}}})
	}
	return all
}

// asStored makes the changes that charts look for: the namespace, Helm's marks of ownership, and stringData moved into data.
// It copies only what it changes.
func (w *walk) asStored(o manifest.Object, owned bool) *unstructured.Unstructured {
	body := &unstructured.Unstructured{Object: maps.Clone(o.Body.Object)}
	metadata, _ := body.Object["metadata"].(map[string]any)
	body.Object["metadata"] = withEntries(metadata, nil)
	body.SetNamespace(w.identity(o).Namespace)
	if owned {
		metadata = body.Object["metadata"].(map[string]any)
		metadata["labels"] = withEntries(metadata["labels"], map[string]any{"app.kubernetes.io/managed-by": "Helm"})
		metadata["annotations"] = withEntries(metadata["annotations"], map[string]any{"meta.helm.sh/release-name": w.script.Release, "meta.helm.sh/release-namespace": w.namespace})
	}
	if texts, has := body.Object["stringData"].(map[string]any); has {
		encoded := map[string]any{}
		for key, text := range texts {
			encoded[key] = base64.StdEncoding.EncodeToString(fmt.Append(nil, text))
		}
		body.Object["data"] = withEntries(body.Object["data"], encoded)
		delete(body.Object, "stringData")
	}
	return body
}

// withEntries is a copy of a field that should be a map, with more entries.
func withEntries(field any, entries map[string]any) map[string]any {
	all := map[string]any{}
	own, _ := field.(map[string]any)
	maps.Copy(all, own)
	maps.Copy(all, entries)
	return all
}

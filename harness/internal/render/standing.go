package render

import (
	"encoding/base64"
	"fmt"
	"maps"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/harness/internal/engine/lifecycle"
	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/internal/manifest"
)

// Holding is the cluster in which lookup finds what a release has deployed, but for its hooks, and the objects that stand beside it.
func (c Cluster) Holding(release chart.Release, order lifecycle.Order, deployed, beside manifest.Manifest) Cluster {
	kinds := Kinds{}
	kinds.Learn(deployed)
	kinds.Learn(beside)
	c.Objects = nil
	for _, object := range deployed {
		if order.IsHook(object) {
			continue
		}
		body := asStored(object, kinds.Identity(object, release.Namespace).Namespace)
		if !object.FromCRDs {
			markOwned(body, release)
		}
		c.Objects = append(c.Objects, body)
	}
	for _, object := range beside {
		c.Objects = append(c.Objects, asStored(object, kinds.Identity(object, release.Namespace).Namespace))
	}
	for _, name := range []string{release.Namespace, "default", "kube-system"} {
		namespace := map[string]any{"apiVersion": "v1", "kind": "Namespace", "metadata": map[string]any{"name": name}}
		c.Objects = append(c.Objects, &unstructured.Unstructured{Object: namespace})
	}
	return c
}

// asStored sets the namespace, and moves stringData into data. It copies only what it changes.
func asStored(o manifest.Object, namespace string) *unstructured.Unstructured {
	body := &unstructured.Unstructured{Object: maps.Clone(o.Body.Object)}
	body.Object["metadata"] = withEntries(body.Object["metadata"], nil)
	body.SetNamespace(namespace)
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

// markOwned adds Helm's marks of ownership to what asStored gave.
func markOwned(body *unstructured.Unstructured, release chart.Release) {
	metadata := body.Object["metadata"].(map[string]any)
	metadata["labels"] = withEntries(metadata["labels"], map[string]any{"app.kubernetes.io/managed-by": "Helm"})
	metadata["annotations"] = withEntries(metadata["annotations"], map[string]any{
		"meta.helm.sh/release-name": release.Name, "meta.helm.sh/release-namespace": release.Namespace,
	})
}

// withEntries is a copy of a field that should be a map, with more entries.
func withEntries(field any, entries map[string]any) map[string]any {
	all := map[string]any{}
	own, _ := field.(map[string]any)
	maps.Copy(all, own)
	maps.Copy(all, entries)
	return all
}

package kubetest

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
)

// call is a request for a kind that the cluster serves.
type call struct {
	Request
	http *http.Request
	sent []byte
	at   key
}

func (r call) patchType() types.PatchType { return types.PatchType(r.http.Header.Get("Content-Type")) }

// show is an object in the form that the client asked for.
func (r call) show(body *unstructured.Unstructured) map[string]any {
	switch {
	case strings.Contains(r.http.Header.Get("Accept"), "as=PartialObjectMetadata"):
		return map[string]any{"apiVersion": "meta.k8s.io/v1", "kind": "PartialObjectMetadata", "metadata": body.Object["metadata"]}
	case r.Subresource == "scale":
		spec := map[string]any{}
		if replicas, _, _ := unstructured.NestedInt64(body.Object, "spec", "replicas"); replicas != 0 {
			spec["replicas"] = replicas
		}
		return map[string]any{"apiVersion": "autoscaling/v1", "kind": "Scale", "metadata": body.Object["metadata"], "spec": spec}
	}
	return body.Object
}

func (c *Cluster) serve(r call) (any, error) {
	stored := c.objects[r.at]
	switch {
	case r.Verb == "list" || r.Verb == "watch":
		return c.listOrWatch(r)
	case r.Subresource == "proxy":
		return "", nil
	case r.Subresource == "exec":
		return nil, apierrors.NewBadRequest("kubetest runs no command in pod " + r.Name)
	case stored == nil && r.Verb != "create" && r.patchType() != types.ApplyPatchType:
		return nil, apierrors.NewNotFound(r.at.resource(), r.Name)
	case r.Subresource == "log":
		return stored.GetAnnotations()[Log], nil
	case r.Verb == "get":
		return r.show(stored), nil
	}
	defer c.reconcile()
	if r.Verb == "delete" {
		c.remove(r.at)
		return r.show(stored), nil
	}
	body, err := r.wanted(stored.DeepCopy())
	if err != nil {
		return nil, apierrors.NewBadRequest(err.Error())
	}
	if sent := body.GetAPIVersion(); sent != "" && r.Subresource == "" && sent != r.at.kind.GroupVersion().String() {
		return nil, apierrors.NewBadRequest("the API version in the data does not match the expected API version")
	}
	if r.Verb == "create" {
		if r.at.name = cmp.Or(body.GetName(), fmt.Sprint(body.GetGenerateName(), len(c.changes))); c.objects[r.at] != nil {
			return nil, apierrors.NewAlreadyExists(r.at.resource(), r.at.name)
		}
	}
	if c.mutate != nil {
		c.mutate(body)
	}
	if query := r.http.URL.Query(); !query.Has("dryRun") {
		if body, err = c.write(r.at, body, cmp.Or(query.Get("fieldManager"), r.http.UserAgent())); err != nil {
			return nil, err
		}
	} else if stored != nil {
		keepServerFields(body, stored)
	}
	return r.show(body), nil
}

package kubetest

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/client-go/kubernetes/scheme"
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
	}
	return r.show(body), nil
}

// wanted is the object as a write would leave it. It may change stored, which is nil if there is no such object yet.
func (r call) wanted(stored *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	sent := &unstructured.Unstructured{}
	err := json.Unmarshal(r.sent, &sent.Object)
	if err != nil || stored == nil || r.Verb != "patch" {
		return sent, err
	}
	switch r.patchType() {
	case types.ApplyPatchType:
		if status, has := stored.Object["status"]; has {
			sent.Object["status"] = status
		}
		if len(sent.GetFinalizers()) == 0 {
			sent.SetFinalizers(stored.GetFinalizers())
		}
		return sent, nil
	case types.StrategicMergePatchType:
		typed, err := scheme.Scheme.New(r.at.kind.GroupVersionKind)
		if err == nil {
			stored.Object, err = strategicpatch.StrategicMergeMapPatch(stored.Object, sent.Object, typed)
		}
		return stored, err
	default:
		stored.Object = merge(stored.Object, sent.Object)
		return stored, nil
	}
}

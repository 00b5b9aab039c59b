package kubetest

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"reflect"
	"slices"
	"strconv"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/seatrial/seatrial/harness/internal/kube"
)

// key is an object's place. As a pattern, its empty parts match all.
type key struct {
	kind            kind
	namespace, name string
}

func (k key) matches(other key) bool {
	return cmp.Or(k.kind, other.kind) == other.kind && cmp.Or(k.namespace, other.namespace) == other.namespace && cmp.Or(k.name, other.name) == other.name
}

func (k key) resource() schema.GroupResource {
	return schema.GroupResource{Group: k.kind.Group, Resource: k.kind.resource}
}

// change is one write. Its object, like every stored one, is never changed in place.
type change struct {
	at     key
	verb   watch.EventType
	object *unstructured.Unstructured
}

// keys, and the other methods of this file, need c.mu.
func (c *Cluster) keys(pattern key) (found []key) {
	for at := range c.objects {
		if pattern.matches(at) {
			found = append(found, at)
		}
	}
	slices.SortFunc(found, func(a, b key) int {
		return cmp.Or(cmp.Compare(a.kind.Kind, b.kind.Kind), cmp.Compare(a.namespace, b.namespace), cmp.Compare(a.name, b.name))
	})
	return found
}

// write takes body over. A write that changes nothing keeps the resourceVersion. An empty manager is a controller that writes a status.
func (c *Cluster) write(at key, body *unstructured.Unstructured, manager string) (*unstructured.Unstructured, error) {
	if !slices.Contains(c.kinds(), at.kind) {
		return nil, apierrors.NewNotFound(at.resource(), at.name)
	}
	if home := namespaces.key("", at.namespace); at.kind.namespaced && c.objects[home] == nil {
		return nil, apierrors.NewNotFound(home.resource(), home.name)
	}
	body.SetGroupVersionKind(at.kind.GroupVersionKind)
	body.SetNamespace(at.namespace)
	body.SetName(at.name)
	encodeStringData(body)
	stored, verb := c.objects[at], watch.Modified
	if stored == nil {
		stored, verb = &unstructured.Unstructured{}, watch.Added
		stored.SetUID(types.UID(fmt.Sprint("uid-", len(c.changes)+1)))
		stored.SetCreationTimestamp(metav1.Now())
	}
	keepServerFields(body, stored)
	if reflect.DeepEqual(body.Object, stored.Object) {
		return stored, nil
	}
	if manager != "" {
		others := slices.DeleteFunc(body.GetManagedFields(), func(entry metav1.ManagedFieldsEntry) bool { return entry.Manager == manager })
		body.SetManagedFields(append(others, metav1.ManagedFieldsEntry{Manager: manager, Time: new(metav1.Now())}))
	}
	if c.commit(at, verb, body); verb == watch.Added {
		c.logCreation(at, body)
	}
	return body, nil
}

// keepServerFields sets the metadata that no client may write.
func keepServerFields(body, stored *unstructured.Unstructured) {
	body.SetUID(stored.GetUID())
	body.SetCreationTimestamp(stored.GetCreationTimestamp())
	body.SetDeletionTimestamp(stored.GetDeletionTimestamp())
	body.SetResourceVersion(stored.GetResourceVersion())
	body.SetManagedFields(stored.GetManagedFields())
	if body.SetGeneration(stored.GetGeneration()); !reflect.DeepEqual(body.Object["spec"], stored.Object["spec"]) {
		body.SetGeneration(stored.GetGeneration() + 1)
	}
}

// remove only marks an object that has finalizers or holds others, and leaves the rest to reconcile.
func (c *Cluster) remove(at key) {
	if body := c.objects[at].DeepCopy(); body.GetDeletionTimestamp() == nil {
		if len(body.GetFinalizers()) == 0 && at.kind != namespaces && at.kind != crds {
			c.commit(at, watch.Deleted, body)
			return
		}
		body.SetDeletionTimestamp(new(metav1.Now()))
		c.commit(at, watch.Modified, body)
	}
}

func (c *Cluster) commit(at key, verb watch.EventType, body *unstructured.Unstructured) {
	body.SetResourceVersion(strconv.Itoa(len(c.changes) + 1))
	if c.objects[at] = body; verb == watch.Deleted {
		delete(c.objects, at)
	}
	c.changes = append(c.changes, change{at, verb, body})
	close(c.changed)
	c.changed = make(chan struct{})
}

func encodeStringData(body *unstructured.Unstructured) {
	texts, _, _ := unstructured.NestedStringMap(body.Object, "stringData")
	delete(body.Object, "stringData")
	for name, text := range texts {
		body.Object = merge(body.Object, map[string]any{"data": map[string]any{name: base64.StdEncoding.EncodeToString([]byte(text))}})
	}
}

// merge applies a JSON merge patch, in place.
func merge(body, patch map[string]any) map[string]any {
	if body == nil {
		body = map[string]any{}
	}
	for name, value := range patch {
		switch value := value.(type) {
		case nil:
			delete(body, name)
		case map[string]any:
			below, _ := body[name].(map[string]any)
			body[name] = merge(below, value)
		default:
			body[name] = value
		}
	}
	return body
}

// as panics on an object that does not fit its type, which is a mistake in the test.
func as[T any](body *unstructured.Unstructured) *T {
	typed, err := kube.As[T](body)
	if err != nil {
		panic(err)
	}
	return typed
}

func fieldsOf(typed any) map[string]any {
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(typed)
	if err != nil {
		panic(err)
	}
	return fields
}

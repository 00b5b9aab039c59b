package kube

import (
	"context"
	"errors"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes/scheme"
)

// Entry is one object that ListAll found.
type Entry struct {
	Resource schema.GroupVersionResource
	metav1.PartialObjectMetadata
}

// ListAll lists all that could be deleted from a namespace, or all that is cluster-scoped if that is empty.
func (c *Client) ListAll(ctx context.Context, namespace string) (map[types.UID]Entry, error) {
	lists, err := c.Typed.Discovery().ServerPreferredResources()
	if err != nil && !discovery.IsGroupDiscoveryFailedError(err) {
		return nil, err
	}
	all := map[types.UID]Entry{}
	for _, list := range discovery.FilteredBy(discovery.SupportsAllVerbs{Verbs: []string{"list", "delete"}}, lists) {
		version, err := schema.ParseGroupVersion(list.GroupVersion)
		if err != nil {
			return nil, err
		}
		for _, served := range list.APIResources {
			if served.Namespaced != (namespace != "") || served.Name == "events" {
				continue
			}
			resource := version.WithResource(served.Name)
			objects, err := c.Metadata.Resource(resource).Namespace(namespace).List(ctx, metav1.ListOptions{})
			if apierrors.IsNotFound(err) {
				continue // its CRD has just gone
			}
			if err != nil {
				return nil, err
			}
			for _, object := range objects.Items {
				all[object.UID] = Entry{resource, object}
			}
		}
	}
	return all, nil
}

// Remove deletes an object whose controller may be gone, and so could never take its finalizer off. It waits until the object has gone.
func (c *Client) Remove(ctx context.Context, resource schema.GroupVersionResource, object types.NamespacedName) error {
	objects := c.Dynamic.Resource(resource).Namespace(object.Namespace)
	var err error
	switch {
	case resource.Resource == "customresourcedefinitions":
		err = errors.Join(c.discardResourcesOf(ctx, objects, object.Name), IgnoreNotFound(objects.Delete(ctx, object.Name, metav1.DeleteOptions{})))
	case scheme.Scheme.IsGroupRegistered(resource.Group):
		// A volume or a namespace takes its time, and needs nobody's help.
		if err = objects.Delete(ctx, object.Name, metav1.DeleteOptions{}); resource.Group == "" {
			return IgnoreNotFound(err)
		}
	default:
		err = Discard(ctx, objects, object.Name)
	}
	if err == nil {
		err = UntilGone(ctx, objects, object.Name)
	}
	return IgnoreNotFound(err)
}

func (c *Client) discardResourcesOf(ctx context.Context, definitions dynamic.ResourceInterface, name string) error {
	definition, err := definitions.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return IgnoreNotFound(err)
	}
	stored, _, _ := unstructured.NestedStringSlice(definition.Object, "status", "storedVersions")
	if len(stored) == 0 {
		return nil
	}
	resource := schema.ParseGroupResource(name).WithVersion(stored[len(stored)-1])
	list, err := c.Metadata.Resource(resource).List(ctx, metav1.ListOptions{})
	if err != nil {
		return IgnoreNotFound(err)
	}
	for _, object := range list.Items {
		err = errors.Join(err, Discard(ctx, c.Dynamic.Resource(resource).Namespace(object.Namespace), object.Name))
	}
	return err
}

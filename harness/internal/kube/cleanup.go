package kube

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/util/retry"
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

// Remove deletes an object, and waits until it has gone. If ctx ends first, the error names the finalizers that hold it.
// It takes off the finalizers for which strip holds, since their controller may be gone. For a CRD, it does the same to its resources.
// If strip is nil, it takes off none.
func (c *Client) Remove(ctx context.Context, resource schema.GroupVersionResource, object types.NamespacedName, strip func(finalizer string) bool) error {
	objects := c.Dynamic.Resource(resource).Namespace(object.Namespace)
	if resource.Resource == "customresourcedefinitions" && strip != nil {
		if err := c.discardResourcesOf(ctx, objects, object.Name); err != nil {
			return err
		}
	}
	if err := objects.Delete(ctx, object.Name, metav1.DeleteOptions{}); err != nil {
		return IgnoreNotFound(err)
	}
	// A volume or a namespace takes its time, and needs nobody's help.
	if resource.Group == "" {
		return stripFinalizers(ctx, objects, object.Name, strip)
	}
	var holding []string
	err := Until(ctx, objects, object.Name, func(o *metav1.PartialObjectMetadata) (bool, error) {
		if o == nil {
			return true, nil
		}
		if holding = o.Finalizers; strip != nil && slices.ContainsFunc(holding, strip) {
			return false, stripFinalizers(ctx, objects, object.Name, strip)
		}
		return false, nil
	})
	if err = IgnoreNotFound(err); err != nil && len(holding) > 0 {
		return fmt.Errorf("it is held by the finalizer %s: %w", strings.Join(holding, ", "), err)
	}
	return err
}

// StripFinalizersIn takes the finalizers for which strip holds off every object of a namespace.
func (c *Client) StripFinalizersIn(ctx context.Context, namespace string, strip func(finalizer string) bool) error {
	all, err := c.ListAll(ctx, namespace)
	for _, entry := range all {
		if slices.ContainsFunc(entry.Finalizers, strip) {
			err = errors.Join(err, stripFinalizers(ctx, c.Dynamic.Resource(entry.Resource).Namespace(namespace), entry.Name, strip))
		}
	}
	return err
}

func stripFinalizers(ctx context.Context, objects dynamic.ResourceInterface, name string, strip func(string) bool) error {
	if strip == nil {
		return nil
	}
	return IgnoreNotFound(retry.RetryOnConflict(retry.DefaultRetry, func() error {
		object, err := objects.Get(ctx, name, metav1.GetOptions{})
		if err != nil || !slices.ContainsFunc(object.GetFinalizers(), strip) {
			return err
		}
		object.SetFinalizers(slices.DeleteFunc(object.GetFinalizers(), strip))
		_, err = objects.Update(ctx, object, metav1.UpdateOptions{FieldManager: Manager})
		return err
	}))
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

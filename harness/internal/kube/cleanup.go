package kube

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/util/retry"
)

// The resources whose objects take others with them when they are deleted.
var (
	Namespaces = schema.GroupVersionResource{Version: "v1", Resource: "namespaces"}
	CRDs       = schema.GroupVersionResource{Group: "apiextensions.k8s.io", Version: "v1", Resource: "customresourcedefinitions"}
)

// ErrPartial is the error beside a list from which ListAll had to leave out some kinds.
var ErrPartial = errors.New("some kinds cannot be listed")

// Entry is the metadata of one object.
type Entry struct {
	Resource schema.GroupVersionResource
	metav1.PartialObjectMetadata
}

// Find reads one object's metadata.
func (c *Client) Find(ctx context.Context, resource schema.GroupVersionResource, namespace, name string) (Entry, error) {
	object, err := c.Metadata.Resource(resource).Namespace(namespace).Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return Entry{}, err
	}
	return Entry{resource, *object}, nil
}

// List lists one resource in a namespace, or in all if that is empty. One whose CRD has gone has no objects.
func (c *Client) List(ctx context.Context, resource schema.GroupVersionResource, namespace string) (entries []Entry, err error) {
	objects, err := c.Metadata.Resource(resource).Namespace(namespace).List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, IgnoreNotFound(err)
	}
	for _, object := range objects.Items {
		entries = append(entries, Entry{resource, object})
	}
	return entries, nil
}

// ListAll lists all that could be deleted from a namespace, or all that is cluster-scoped if that is empty.
// If it is forbidden to list a kind, or the kind's own server is down, it gives the rest and ErrPartial.
func (c *Client) ListAll(ctx context.Context, namespace string) ([]Entry, error) {
	lists, err := c.Typed.Discovery().ServerPreferredResources()
	if err != nil && !discovery.IsGroupDiscoveryFailedError(err) {
		return nil, err
	}
	served, err := discovery.GroupVersionResources(discovery.FilteredBy(discovery.ResourcePredicateFunc(func(version string, r *metav1.APIResource) bool {
		deletable := discovery.SupportsAllVerbs{Verbs: []string{"list", "delete"}}.Match(version, r)
		return deletable && r.Namespaced == (namespace != "") && r.Name != "events"
	}), lists))
	if err != nil {
		return nil, err
	}
	const atOnce = 8
	resources := slices.Collect(maps.Keys(served))
	found, unlisted := make([][]Entry, len(resources)), make([]string, len(resources))
	var group errgroup.Group
	group.SetLimit(atOnce)
	for i, resource := range resources {
		group.Go(func() (err error) {
			if found[i], err = c.List(ctx, resource, namespace); apierrors.IsForbidden(err) || apierrors.IsServiceUnavailable(err) {
				unlisted[i], err = resource.GroupResource().String(), nil
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	if unlisted = slices.DeleteFunc(unlisted, func(name string) bool { return name == "" }); len(unlisted) > 0 {
		err = fmt.Errorf("%w, such as %s", ErrPartial, slices.Min(unlisted))
	}
	return slices.Concat(found...), err
}

// ResourcesOf lists the objects that a CRD defines, in every namespace. It reads them as they are stored, which needs no conversion webhook.
func (c *Client) ResourcesOf(ctx context.Context, crd string) ([]Entry, error) {
	definition, err := c.Dynamic.Resource(CRDs).Get(ctx, crd, metav1.GetOptions{})
	if err != nil {
		return nil, IgnoreNotFound(err)
	}
	stored, _, _ := unstructured.NestedStringSlice(definition.Object, "status", "storedVersions")
	if len(stored) == 0 {
		return nil, nil
	}
	return c.List(ctx, schema.ParseGroupResource(crd).WithVersion(stored[len(stored)-1]), "")
}

// Remove deletes an object, but no later one of its name, and waits until it has gone. If ctx ends first, the error names the finalizers that hold it.
// It takes off the finalizers for which strip holds, since their controller may be gone. If strip is nil, it takes off none.
func (c *Client) Remove(ctx context.Context, entry Entry, strip func(finalizer string) bool) error {
	objects := c.Dynamic.Resource(entry.Resource).Namespace(entry.Namespace)
	// A Job would else leave its pods behind.
	options := metav1.DeleteOptions{Preconditions: &metav1.Preconditions{UID: &entry.UID}, PropagationPolicy: new(metav1.DeletePropagationBackground)}
	if err := objects.Delete(ctx, entry.Name, options); apierrors.IsConflict(err) {
		return nil
	} else if err != nil {
		return IgnoreNotFound(err)
	}
	// A volume or a namespace takes its time, and needs nobody's help.
	if entry.Resource.Group == "" {
		return c.stripFinalizers(ctx, entry, strip)
	}
	var holding []string
	err := Until(ctx, objects, entry.Name, func(o *metav1.PartialObjectMetadata) (bool, error) {
		if o == nil || o.UID != entry.UID {
			return true, nil
		}
		if holding = o.Finalizers; strip != nil && slices.ContainsFunc(holding, strip) {
			return false, c.stripFinalizers(ctx, entry, strip)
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
			err = errors.Join(err, c.stripFinalizers(ctx, entry, strip))
		}
	}
	return err
}

func (c *Client) stripFinalizers(ctx context.Context, entry Entry, strip func(string) bool) error {
	if strip == nil {
		return nil
	}
	objects := c.Dynamic.Resource(entry.Resource).Namespace(entry.Namespace)
	return IgnoreNotFound(retry.RetryOnConflict(retry.DefaultRetry, func() error {
		object, err := objects.Get(ctx, entry.Name, metav1.GetOptions{})
		if err != nil || object.GetUID() != entry.UID || !slices.ContainsFunc(object.GetFinalizers(), strip) {
			return err
		}
		object.SetFinalizers(slices.DeleteFunc(object.GetFinalizers(), strip))
		_, err = objects.Update(ctx, object, metav1.UpdateOptions{FieldManager: Manager})
		return err
	}))
}

package kube

import (
	"context"
	"errors"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/dynamic"
	watchtools "k8s.io/client-go/tools/watch"
)

// Until shows test the object as it is now and after each change, until test is done or fails.
// An object that does not exist is shown as nil. If ctx ends first, the error is its cause.
//
// It uses no informer, since that would start from a list that may be stale, and would retry for ever if the API server is gone.
func Until[T any](ctx context.Context, resource dynamic.ResourceInterface, name string, test func(*T) (done bool, err error)) error {
	show := func(body *unstructured.Unstructured) (bool, error) {
		if body == nil {
			return test(nil)
		}
		object, err := As[T](body)
		if err != nil {
			return false, fmt.Errorf("reading %s/%s: %w", body.GetKind(), name, err)
		}
		return test(object)
	}
	for {
		done, err := listAndWatch(ctx, resource, name, show)
		switch {
		case done && err == nil:
			return nil
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case err != nil:
			return err
		}
	}
}

// listAndWatch returns false and no error when the server has ended the watch, as it may at any time.
func listAndWatch(ctx context.Context, resource dynamic.ResourceInterface, name string, show func(*unstructured.Unstructured) (bool, error)) (bool, error) {
	options := metav1.ListOptions{FieldSelector: fields.OneTermEqualSelector("metadata.name", name).String()}
	list, err := resource.List(ctx, options)
	if err != nil {
		return false, err
	}
	var current *unstructured.Unstructured
	for _, item := range list.Items {
		if item.GetName() == name { // client-go's fakes ignore field selectors
			current = &item
		}
	}
	if done, err := show(current); done || err != nil {
		return done, err
	}
	options.ResourceVersion = list.GetResourceVersion()
	watcher, err := resource.Watch(ctx, options)
	if apierrors.IsNotFound(err) {
		return show(nil)
	}
	if err != nil {
		return false, err
	}
	_, err = watchtools.UntilWithoutRetry(ctx, watcher, func(event watch.Event) (bool, error) {
		switch body, isObject := event.Object.(*unstructured.Unstructured); {
		case !isObject || event.Type == watch.Error:
			return false, watchtools.ErrWatchClosed
		case body.GetName() != name:
			return false, nil
		case event.Type == watch.Deleted:
			return show(nil)
		default:
			return show(body)
		}
	})
	if errors.Is(err, watchtools.ErrWatchClosed) {
		return false, nil
	}
	return err == nil, err
}

// UntilGone waits for an object's deletion to finish.
func UntilGone(ctx context.Context, resource dynamic.ResourceInterface, name string) error {
	return Until(ctx, resource, name, func(o *metav1.PartialObjectMetadata) (bool, error) { return o == nil, nil })
}

// Sleep waits for a time. If ctx ends first, the error is its cause.
func Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(d):
		return nil
	}
}

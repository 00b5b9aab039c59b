package kube

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/dynamic"
)

// Until shows test the object as it is now and after each change, until test is done or fails.
// An object that does not exist is shown as nil. If ctx ends first, the error is its cause.
func Until[T any](ctx context.Context, resource dynamic.ResourceInterface, name string, test func(*T) (done bool, err error)) error {
	show := func(body *unstructured.Unstructured) (bool, error) {
		if body == nil {
			return test(nil)
		}
		object := new(T)
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(body.Object, object); err != nil {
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
	if len(list.Items) > 0 {
		current = &list.Items[0]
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
	defer watcher.Stop()
	for event := range watcher.ResultChan() {
		current, isObject := event.Object.(*unstructured.Unstructured)
		if !isObject || event.Type == watch.Error {
			break
		}
		if event.Type == watch.Deleted {
			current = nil
		}
		if done, err := show(current); done || err != nil {
			return done, err
		}
	}
	return false, nil
}

// UntilGone waits for an object's deletion to finish.
func UntilGone(ctx context.Context, resource dynamic.ResourceInterface, name string) error {
	return Until(ctx, resource, name, func(o *metav1.PartialObjectMetadata) (bool, error) { return o == nil, nil })
}

package argocd

import (
	"context"
	"errors"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/retry"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/engine/lifecycle"
	"github.com/seatrial/seatrial/harness/internal/kube"
)

const hookFinalizer = "argocd.argoproj.io/hook-finalizer"

var errGone = errors.New("the Application is gone")

// terminate ends a running operation as argocd app terminate-op does, and keeps another from starting.
func (r *release) terminate(ctx context.Context, limit time.Duration) error {
	if err := kube.Merge(ctx, r.applications(), r.name(), `{"spec":{"syncPolicy":{"automated":null}}}`); err != nil {
		return err
	}
	err := r.until(ctx, limit, func(app *application) (bool, error) {
		// The controller may write Running over our request, so it is repeated whenever that shows.
		if state := app.Status.OperationState; app.Operation != nil && state != nil && state.Phase == "Running" {
			return false, kube.Merge(ctx, r.applications(), r.name(), `{"status":{"operationState":{"phase":"Terminating"}}}`)
		}
		return app.Operation == nil, nil
	})
	switch {
	case errors.Is(err, errGone):
		return nil
	case errors.Is(err, errTimeout), errors.Is(err, context.DeadlineExceeded):
		return errors.New("argocd did not end its operation when asked to")
	}
	return err
}

func (r *release) Close(ctx context.Context) error {
	// The Application goes whether or not its operation has ended, and that needs time too.
	const terminateLimit = 15 * time.Second
	var errs []error
	// A controller that is down has no operation to end.
	if _, err := r.Pods.Health(ctx); err == nil {
		errs = append(errs, r.terminate(ctx, terminateLimit))
	}
	return errors.Join(append(errs, kube.Discard(ctx, r.applications(), r.name()), r.releaseHooks(ctx))...)
}

// releaseHooks removes the finalizers that Argo CD has left on hooks, which would block their namespace's deletion.
func (r *release) releaseHooks(ctx context.Context) error {
	hooks := r.last().hooks()
	// A controller that went down may have made a hook, and not yet said so.
	for _, o := range r.rendered {
		if lifecycle.SyncOrder().IsHook(o) && o.Ref.Name() != "" {
			hooks = append(hooks, resource{Group: o.Body.GroupVersionKind().Group, Kind: o.Ref.Kind(), Namespace: o.Body.GetNamespace(), Name: o.Ref.Name()})
		}
	}
	var errs []error
	for _, hook := range hooks {
		errs = append(errs, retry.RetryOnConflict(retry.DefaultRetry, func() error { return r.releaseHook(ctx, hook) }))
	}
	return errors.Join(errs...)
}

func (r *release) releaseHook(ctx context.Context, hook resource) error {
	object, objects, err := r.liveHook(ctx, hook.Identity())
	if object == nil || !slices.Contains(object.GetFinalizers(), hookFinalizer) {
		return err
	}
	object.SetFinalizers(slices.DeleteFunc(object.GetFinalizers(), func(name string) bool { return name == hookFinalizer }))
	_, err = objects.Update(ctx, object, metav1.UpdateOptions{FieldManager: kube.Manager})
	return kube.IgnoreNotFound(err)
}

func forget(ctx context.Context, client *kube.Client, id string) error {
	found, err := client.FindController(ctx, kube.NameLabel+"="+controller)
	if found == nil {
		return err
	}
	// Any of the cluster's releases of Argo CD may have it.
	left, err := client.Dynamic.Resource(applicationsResource()).List(ctx, metav1.ListOptions{FieldSelector: "metadata.name=" + id})
	if err != nil {
		return err
	}
	for _, app := range left.Items {
		found.Namespace = app.GetNamespace()
		its := &argo{cluster: engine.ClusterInfo{Client: client}, home: found.Namespace}
		its.Pods = found
		err = errors.Join(err, its.Open(engine.Target{ID: id}).Close(ctx))
	}
	return err
}

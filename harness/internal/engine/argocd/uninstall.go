package argocd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/dynamic"
	"k8s.io/utils/ptr"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/engine/lifecycle"
	"github.com/seatrial/seatrial/harness/internal/input/argoapi"
	"github.com/seatrial/seatrial/harness/internal/kube"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

const preDeleteFinalizer, postDeleteFinalizer = "pre-delete-finalizer.argocd.argoproj.io", "post-delete-finalizer.argocd.argoproj.io"

// uninstall deletes the Application. A controller that looks again before its cache has a delete hook that it has just created
// takes the hook for done. After a post-delete hook that can be made good, and after a pre-delete hook it is an error.
func (r *release) uninstall(ctx context.Context, timeout time.Duration) (engine.Outcome, error) {
	for retries := 0; ; retries++ {
		if err := r.deleteApplication(ctx, timeout); err != nil {
			return engine.Outcome{}, err
		}
		switch err := r.outranHooks(ctx, lifecycle.Post); {
		case err == nil:
			return engine.Outcome{Claim: result.Succeeded}, nil
		case !errors.Is(err, errOutran) || retries == raceRetries:
			return engine.Outcome{}, err
		}
		if err := r.declareForPostDelete(ctx); err != nil {
			return engine.Outcome{}, err
		}
	}
}

func (r *release) deleteApplication(ctx context.Context, timeout time.Duration) error {
	if err := r.applications().Delete(ctx, r.name(), metav1.DeleteOptions{}); err != nil {
		return err
	}
	err := r.until(ctx, timeout, func(app *application) (bool, error) {
		if app.DeletionTimestamp == nil || slices.Contains(app.Finalizers, preDeleteFinalizer) {
			return false, nil
		}
		return false, r.outranHooks(ctx, lifecycle.Pre)
	})
	if errors.Is(err, errGone) {
		return r.outranHooks(ctx, lifecycle.Pre)
	}
	return err
}

// declareForPostDelete writes the Application again, with no sync. Deleting it has the controller await and clean up the hooks that stand.
func (r *release) declareForPostDelete(ctx context.Context) error {
	again := r.application()
	again.Finalizers, again.Annotations = []string{postDeleteFinalizer, postDeleteFinalizer + "/cleanup"}, nil
	again.Spec.SyncPolicy = argoapi.SyncPolicy{}
	return r.write(ctx, again)
}

var errOutran = errors.New("argocd lost a race with its own cache, which says nothing about the chart")

// outranHooks fails with errOutran if the controller has left a phase with work undone on one of its hooks.
func (r *release) outranHooks(ctx context.Context, phase lifecycle.Phase) error {
	if !since(r.id(), outrunsHooks) {
		return nil
	}
	for _, hook := range r.rendered {
		if order(r.id()).Phase(hook, result.Uninstall) != phase || hook.Ref.Name() == "" {
			continue
		}
		live, _, err := r.liveHook(ctx, manifest.IdentityOf(hook.Body))
		if err != nil {
			return err
		}
		if live == nil || live.GetDeletionTimestamp() != nil {
			continue
		}
		// Hooks are cleaned up last, so only after the last phase can one be overdue.
		if holdsUp(live) || phase == lifecycle.Post && lifecycle.SyncOrder().DeletedOnSuccess(hook) {
			return fmt.Errorf("%w: it took the delete hook %s for done; run it again", errOutran, hook.Ref)
		}
	}
	return nil
}

// liveHook is nil if the cluster has none.
func (r *release) liveHook(ctx context.Context, hook manifest.Identity) (*unstructured.Unstructured, dynamic.ResourceInterface, error) {
	objects, err := r.cluster.Client.In(cmp.Or(hook.Namespace, r.target.Namespace), hook.GroupKind)
	if meta.IsNoMatchError(err) {
		return nil, nil, nil
	}
	if err != nil {
		return nil, nil, err
	}
	live, err := objects.Get(ctx, hook.Name, metav1.GetOptions{})
	if err != nil {
		return nil, nil, kube.IgnoreNotFound(err)
	}
	return live, objects, nil
}

// holdsUp holds for a Job or a Pod that runs or has failed. Argo CD would not go on past either.
func holdsUp(live *unstructured.Unstructured) bool {
	object := manifest.Object{Ref: timeline.NewRef(live.GetKind(), live.GetName()), Body: live}
	if job, isJob := manifest.As[batchv1.Job](object, "Job"); isJob {
		isComplete := func(c batchv1.JobCondition) bool { return c.Type == batchv1.JobComplete }
		return !ptr.Deref(job.Spec.Suspend, false) && !slices.ContainsFunc(job.Status.Conditions, isComplete)
	}
	pod, isPod := manifest.As[corev1.Pod](object, "Pod")
	return isPod && pod.Spec.RestartPolicy != corev1.RestartPolicyAlways && pod.Status.Phase != corev1.PodSucceeded
}

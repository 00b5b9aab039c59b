package argocd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/seatrial/seatrial/harness/internal/chart/manifest"
	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/kube"
	"github.com/seatrial/seatrial/harness/result"
)

// An automated sync is tried again after 5 s, and then after twice as long each time.
const raceRetries, firstBackoff = 3, 5 * time.Second

var (
	// notReady is what Argo CD says while a cache or a part of its own is not ready, or when helm gets no time or memory.
	notReady = regexp.MustCompile(`Failed to load live state|error synchronizing cache state|cache: key is missing|redis: connection pool timeout|` +
		`code = (?:Canceled|Aborted)|transport is closing|failed timeout after|signal: killed`)
	// chartsAnswer marks words that a template or a pod of the chart has caused, whatever they are.
	chartsAnswer = regexp.MustCompile(`execution error at|failed calling webhook|admission webhook|conversion webhook`)
	// unknownKind is how a sync, or kubectl within it, misses a kind in discovery.
	unknownKind = regexp.MustCompile(`no matches for kind|could not find the requested resource|could not find \S+ for requested resource`)
)

// notEstablished is the health of a CRD between the acceptance of its names and its being served. Names that are refused read otherwise.
const notEstablished = "CRD is not established"

// pastRaces makes an attempt, and makes it again while it fails by timing alone. A race that does not pass is an error.
func (r *release) pastRaces(ctx context.Context, attempt func(again bool) (engine.Outcome, error)) (engine.Outcome, error) {
	// afterHook is the race that made a hook run twice, if one did.
	var afterHook error
	for retries := 0; ; retries++ {
		outcome, err := attempt(retries > 0)
		race := r.race(outcome, err)
		switch {
		case race == nil && outcome.Claim == result.Failed && afterHook != nil:
			return engine.Outcome{}, fmt.Errorf("%w; the next sync ran its hooks again, and failed: %s", afterHook, outcome.Message)
		case race == nil:
			return outcome, err
		case retries == raceRetries || r.automated() && len(r.last().failedResources()) > 0: // that sync has had retries of its own
			return engine.Outcome{}, race
		case r.last().ranHook():
			afterHook = race
		}
		select {
		case <-ctx.Done():
			return engine.Outcome{}, racedError{race}
		case <-time.After(firstBackoff << retries):
		}
	}
}

// racedError is a race that the step was ended in. It stays an error, where the end of any other wait is the claim stuck.
type racedError struct{ error }

// race is an error if what an attempt gave says nothing about the chart, and may pass.
func (r *release) race(outcome engine.Outcome, err error) error {
	app := r.last()
	if err != nil {
		// Only what the Application reports is worth another attempt.
		_, comparing := app.comparison()
		_, syncing := app.synced()
		if errors.Join(comparing, syncing) == nil || projectRefusal.MatchString(err.Error()) {
			return nil
		}
		return err
	}
	if outcome.Claim != result.Failed {
		return nil
	}
	isUnready := notReady.MatchString(outcome.Message) && !chartsAnswer.MatchString(outcome.Message)
	if failed := app.failedResources(); len(failed) == 0 && isUnready || len(failed) > 0 && !slices.ContainsFunc(failed, r.failedForGood) {
		return fmt.Errorf("argocd lost a race in the cluster, which says nothing about the chart: %s", outcome.Message)
	}
	return nil
}

func (r *release) failedForGood(failed resource) bool {
	switch {
	case failed.Kind == "CustomResourceDefinition" && failed.Message == notEstablished:
		return false
	case unknownKind.MatchString(failed.Message):
		return !r.hasSyncedCRDOf(failed)
	}
	return !engine.LostRace(failed.Message, r.rendered)
}

// hasSyncedCRDOf reports whether this sync has applied the CRD of an object, in the version that the chart renders.
func (r *release) hasSyncedCRDOf(custom resource) bool {
	object, _ := r.rendered.Find(custom.ref())
	if object.Body == nil {
		return false
	}
	crd, isDefined := r.rendered.Definitions()[object.Body.GroupVersionKind()]
	return isDefined && slices.ContainsFunc(r.last().results(), func(o resource) bool { return o.ref() == crd.Ref && o.Status == "Synced" })
}

func (a *application) results() []resource {
	if state := a.Status.OperationState; state != nil {
		return state.SyncResult.Resources
	}
	return nil
}

func (a *application) failedResources() []resource {
	return slices.DeleteFunc(slices.Clone(a.results()), func(o resource) bool {
		return o.Status != "SyncFailed" && o.HookPhase != "Failed" && o.HookPhase != "Error"
	})
}

func (a *application) ranHook() bool {
	return slices.ContainsFunc(a.results(), func(o resource) bool { return o.HookType != "" && manifest.RunsToEnd(o.ref()) })
}

// outranHooks is an error if the Application has gone while a delete hook runs. A controller that looks again before its cache
// has a hook that it has just created takes the hook for done.
func (r *release) outranHooks(ctx context.Context) error {
	for _, hook := range r.rendered {
		if order(r.id()).Phase(hook, result.Uninstall) == manifest.Never || hook.Ref.Name() == "" {
			continue
		}
		runs, err := r.isRunning(ctx, hook)
		if err != nil {
			return err
		}
		if runs {
			return fmt.Errorf("argocd lost a race with its own cache, and took the delete hook %s for done; run it again", hook.Ref)
		}
	}
	return nil
}

// isRunning holds for a Job or a Pod that Argo CD would call Progressing.
func (r *release) isRunning(ctx context.Context, hook manifest.Object) (bool, error) {
	namespace, name := cmp.Or(hook.Body.GetNamespace(), r.target.Namespace), hook.Body.GetName()
	switch hook.Ref.Kind() {
	case "Job":
		job, err := r.cluster.Client.Typed.BatchV1().Jobs(namespace).Get(ctx, name, metav1.GetOptions{})
		hasEnded := func(c batchv1.JobCondition) bool { return c.Type == batchv1.JobComplete || c.Type == batchv1.JobFailed }
		return err == nil && !ptr.Deref(job.Spec.Suspend, false) && !slices.ContainsFunc(job.Status.Conditions, hasEnded), kube.IgnoreNotFound(err)
	case "Pod":
		pod, err := r.cluster.Client.Typed.CoreV1().Pods(namespace).Get(ctx, name, metav1.GetOptions{})
		if err != nil || pod.Spec.RestartPolicy == corev1.RestartPolicyAlways {
			return false, kube.IgnoreNotFound(err)
		}
		return pod.Status.Phase != corev1.PodSucceeded && pod.Status.Phase != corev1.PodFailed, nil
	}
	return false, nil
}

package argocd

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/input/argoapi"
	"github.com/seatrial/seatrial/harness/internal/kube"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
)

type release struct {
	*argo
	target engine.Target
	source argoapi.Source
	// settings are those of the latest request.
	settings settings

	// mu guards what Manifest reads while an action runs.
	mu       sync.Mutex
	rendered manifest.Manifest
	seen     application
	// outdated marks a rendering from before the action under way.
	outdated bool
}

func (r *release) name() string { return r.target.ID }

func applicationsResource() schema.GroupVersionResource {
	return schema.GroupVersionResource{Group: "argoproj.io", Version: "v1alpha1", Resource: "applications"}
}

func (r *release) applications() dynamic.ResourceInterface {
	return r.cluster.Client.Dynamic.Resource(applicationsResource()).Namespace(r.home)
}

func (r *release) automated() bool { return r.settings.automated() }

func (r *release) Do(ctx context.Context, request engine.Request) (outcome engine.Outcome, err error) {
	if r.settings, err = configured(r.target.Options, request.Settings); err != nil {
		return outcome, err
	}
	switch {
	case request.Action == result.Test:
		return engine.Outcome{Unsupported: "Argo CD has no test step, and never applies test hooks"}, nil
	case request.Action == result.Rollback && r.automated():
		return engine.Outcome{Unsupported: "Argo CD refuses a rollback while automated sync is on"}, nil
	case request.Action == result.Uninstall:
		outcome, err = r.uninstall(ctx, request.Timeout)
	default:
		outcome, err = r.deploy(ctx, request)
	}
	if _, raced := errors.AsType[racedError](err); err == nil || raced || ctx.Err() == nil && !errors.Is(err, errTimeout) {
		return outcome, err
	}
	outcome = engine.Outcome{Claim: result.Stuck, Message: r.last().doing()}
	if ctx.Err() == nil {
		request.TimeIsUp()
	}
	ending, cancel := engine.AfterEnd(ctx)
	defer cancel()
	if request.Action == result.Uninstall {
		return outcome, r.Close(ending)
	}
	// An automated sync that is retried says why its last attempt failed.
	race := r.race(engine.Outcome{Claim: result.Failed, Message: outcome.Message}, nil)
	return outcome, errors.Join(engine.ReportedFault(outcome.Message), race, r.terminate(ending, engine.EndGrace))
}

// deploy syncs and then waits for health, as argocd app sync and argocd app wait --health do.
// A rollback is the same with the earlier source.
func (r *release) deploy(ctx context.Context, request engine.Request) (engine.Outcome, error) {
	if err := r.declare(ctx, request); err != nil {
		return engine.Outcome{}, err
	}
	outcome, err := r.pastRaces(ctx, func(again bool) (engine.Outcome, error) {
		if again {
			if err := r.startOver(ctx); err != nil {
				return engine.Outcome{}, err
			}
		}
		return r.sync(ctx, request.Timeout)
	})
	if err != nil || outcome.Claim != result.Succeeded {
		return outcome, err
	}
	if r.target.Options.Has(noWait) {
		err = r.refresh(ctx, normal)
	} else {
		outcome, err = r.awaitHealth(ctx, request.Timeout)
		if err != nil && ctx.Err() != nil {
			var cancel context.CancelFunc
			ctx, cancel = engine.AfterEnd(ctx)
			defer cancel()
			outcome, err = r.healthNow(ctx)
		}
	}
	if err == nil && outcome.Claim == result.Succeeded {
		// The claim is settled, so an end of the step must not turn it into stuck.
		settled, cancel := context.WithTimeout(context.WithoutCancel(ctx), answerLimit)
		defer cancel()
		outcome.OutOfSync, err = r.outOfSync(settled)
	}
	return outcome, err
}

// declare writes the Application, and waits until the controller has compared it.
func (r *release) declare(ctx context.Context, request engine.Request) error {
	published, err := r.Charts.Publish(ctx, request.Chart)
	if err != nil {
		return err
	}
	if err := r.render(request); err != nil {
		return err
	}
	helm, err := r.helmOptions(request)
	if err != nil {
		return err
	}
	r.source = argoapi.Source{RepoURL: published.Repository, Chart: request.Chart.Name, TargetRevision: request.Chart.Version, Helm: helm}
	if err := r.clearOperation(ctx); err != nil {
		return err
	}
	if err := r.write(ctx, r.application()); err != nil {
		return err
	}
	if err := r.awaitRefresh(ctx); err != nil {
		return err
	}
	return r.awaitChart(ctx)
}

// helmOptions is the helm field of the source.
func (r *release) helmOptions(request engine.Request) (map[string]any, error) {
	settings := r.settings.Source.Helm
	settings.SkipSchemaValidation = settings.SkipSchemaValidation || request.SkipSchema
	options, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&settings)
	if err != nil {
		return nil, err
	}
	options["releaseName"] = r.target.Name
	// As text, the values keep their nulls however the Application is written. A merge patch drops those of valuesObject.
	options["values"] = string(request.Values.JSON)
	var parameters []any
	for _, integer := range request.Values.Integers {
		parameters = append(parameters, map[string]any{"name": integer.Path, "value": strconv.FormatInt(integer.Value, 10)})
	}
	if len(parameters) > 0 {
		options["parameters"] = parameters
	}
	return options, nil
}

// application is the release as it was last declared.
func (r *release) application() *application {
	// A hard refresh renders afresh: the cache would hide random values.
	annotations := map[string]string{refreshAnnotation: hard}
	if r.settings.CompareOptions != "" {
		annotations[argoapi.CompareOptions] = r.settings.CompareOptions
	}
	return &application{
		TypeMeta: metav1.TypeMeta{APIVersion: "argoproj.io/v1alpha1", Kind: "Application"},
		ObjectMeta: metav1.ObjectMeta{
			Name: r.name(), Finalizers: []string{"resources-finalizer.argocd.argoproj.io"},
			Labels:      map[string]string{kube.ManagedByLabel: kube.Manager},
			Annotations: annotations,
		},
		Spec: argoapi.Spec{
			Project:     cmp.Or(r.cluster.ArgoCDProject, "default"),
			Source:      &r.source,
			Destination: argoapi.Destination{Server: argoapi.LocalServer, Namespace: r.target.Namespace},
			SyncPolicy:  *r.settings.SyncPolicy, IgnoreDifferences: r.settings.IgnoreDifferences,
		},
	}
}

func (r *release) write(ctx context.Context, app *application) error {
	body, err := kube.ToUnstructured(app)
	if err != nil {
		return err
	}
	return r.cluster.Client.Apply(ctx, r.home, body)
}

// clearOperation goes before a sync, which would take the hooks in the state of an earlier one for done.
func (r *release) clearOperation(ctx context.Context) error {
	return kube.Merge(ctx, r.applications(), r.name(), `{"status":{"operationState":null}}`)
}

// startOver readies the Application for another sync. It renders afresh only if the last rendering failed, so that random values stay.
func (r *release) startOver(ctx context.Context) error {
	depth := normal
	if outcome, err := r.last().comparison(); err != nil || outcome.Claim != "" {
		depth = hard
	}
	if err := r.clearOperation(ctx); err != nil {
		return err
	}
	return r.refresh(ctx, depth)
}

// awaitChart compares again for as long as Argo CD cannot get the chart: a new Service works only a moment after its pod is ready.
// Nothing has been synced by then. If the limit passes, the last comparison tells why.
func (r *release) awaitChart(ctx context.Context) error {
	const limit = 15 * time.Second
	return r.refreshWhile(ctx, hard, limit, func(app *application) bool {
		_, err := app.comparison()
		return err != nil
	})
}

func (r *release) sync(ctx context.Context, timeout time.Duration) (outcome engine.Outcome, err error) {
	compared := r.last()
	if outcome, err := compared.comparison(); err != nil || outcome.Claim != "" {
		return outcome, err
	}
	if r.automated() && compared.Operation == nil && compared.Status.OperationState == nil && compared.Status.Sync.Status == "Synced" {
		return engine.Outcome{Claim: result.Succeeded}, nil // it saw nothing to sync
	}
	if !r.automated() {
		// A sync reads its options from the operation, not from the policy.
		operation := argoapi.Operation{Retry: r.settings.SyncPolicy.Retry}
		operation.Sync.Prune, operation.Sync.SyncOptions = true, r.settings.SyncPolicy.SyncOptions
		patch, err := json.Marshal(map[string]argoapi.Operation{"operation": operation})
		if err != nil {
			return outcome, err
		}
		if err := kube.Merge(ctx, r.applications(), r.name(), string(patch)); err != nil {
			return outcome, err
		}
	}
	if err := r.awaitFirstPass(ctx, max(timeout, answerLimit)); err != nil {
		return outcome, err
	}
	ended := func(app *application) (bool, error) {
		outcome, err = app.synced()
		return outcome.Claim != "", err
	}
	err = r.until(ctx, timeout, ended)
	// A busy controller can take seconds to clear an operation that has succeeded.
	if state := r.last().Status.OperationState; err != nil && ctx.Err() != nil && state != nil && state.Phase == "Succeeded" {
		ending, cancel := engine.AfterEnd(ctx)
		defer cancel()
		err = r.until(ending, refreshInterval, ended)
	}
	return outcome, err
}

// awaitFirstPass returns once the sync has applied what it can at first, which is when it gets a message.
// The time-out is for waiting on the chart, as Helm's is, and not on a busy controller.
func (r *release) awaitFirstPass(ctx context.Context, limit time.Duration) error {
	err := r.until(ctx, limit, func(app *application) (bool, error) {
		state := app.Status.OperationState
		return state != nil && (state.Message != "" || state.Phase != "Running"), nil
	})
	switch {
	case !errors.Is(err, errTimeout):
		return err
	case r.last().Status.OperationState == nil:
		return fmt.Errorf("argocd did not start the sync within %s", limit)
	}
	return fmt.Errorf("argocd did not get through the first pass of its sync within %s: the machine or the API server is too busy", limit)
}

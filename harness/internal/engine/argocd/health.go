package argocd

import (
	"context"
	"errors"
	"time"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
)

// refreshInterval bounds how long a stale health stands. Argo CD can miss a change, and would look again only minutes later.
const refreshInterval = 8 * time.Second

// awaitHealth believes only a health that a refresh has confirmed, since it is often stale when a sync ends.
func (r *release) awaitHealth(ctx context.Context, timeout time.Duration) (engine.Outcome, error) {
	degraded := func(app *application) bool { return app.Status.Health.Status == "Degraded" }
	healthy := func(app *application) bool { return app.Status.Health.Status == "Healthy" }
	// From 3.4, health leaves out an object that the cache has not seen yet. Only its OutOfSync shows that.
	mayBeStale := func(app *application) bool { return degraded(app) || healthy(app) && hasOutOfSync(app) }
	for deadline := time.Now().Add(timeout); ; {
		if err := r.refresh(ctx, normal); err != nil {
			return engine.Outcome{}, err
		}
		if err := r.awaitComparison(ctx); err != nil {
			return engine.Outcome{}, err
		}
		// A wait that is ended while such a status stands has had its answer.
		if err := r.doubt(ctx, mayBeStale); err != nil && (ctx.Err() == nil || !mayBeStale(r.last())) {
			return engine.Outcome{}, err
		}
		app := r.last()
		switch outcome, err := app.comparison(); {
		case err != nil || outcome.Claim != "":
			return outcome, err
		case healthy(app):
			return engine.Outcome{Claim: result.Succeeded}, nil
		case degraded(app):
			return engine.Outcome{Claim: result.Failed, Message: "the sync succeeded, and health is Degraded"}, nil
		}
		err := r.until(ctx, min(time.Until(deadline), refreshInterval), func(app *application) (bool, error) { return healthy(app) || degraded(app), nil })
		if err != nil && (!errors.Is(err, errTimeout) || time.Now().After(deadline)) {
			return engine.Outcome{}, err
		}
	}
}

// awaitComparison refreshes while the comparison fails for a cause that may pass.
func (r *release) awaitComparison(ctx context.Context) error {
	_, err := r.pastRaces(ctx, func(again bool) (engine.Outcome, error) {
		if again {
			if err := r.refresh(ctx, normal); err != nil {
				return engine.Outcome{}, err
			}
		}
		return r.last().comparison()
	})
	return err
}

// healthNow is the last look of a wait that was ended early, since a busy controller may not yet have seen what decides it.
// It fails with errTimeout if health is still open.
func (r *release) healthNow(ctx context.Context) (engine.Outcome, error) {
	// A refresh that is under way may have begun too soon.
	if err := r.awaitRefresh(ctx); err != nil {
		return engine.Outcome{}, err
	}
	// A controller that was held up answers the first refresh before its cache has caught up.
	if err := r.doubt(ctx, func(app *application) bool { return app.Status.Health.Status == "Progressing" }); err != nil {
		return engine.Outcome{}, err
	}
	return r.awaitHealth(ctx, 0)
}

func hasOutOfSync(app *application) bool { return len(app.outOfSync()) > 0 }

func (r *release) outOfSync(ctx context.Context) (_ []manifest.Identity, err error) {
	// A wait for health has doubted it already.
	if r.target.Options.Has(noWait) {
		err = r.doubt(ctx, hasOutOfSync)
	}
	// The cached rendering hides a random value until the next commit. An automated sync would act on a fresh one.
	if err == nil && !r.automated() && r.renders(func(o manifest.Object) bool { return len(o.Random) > 0 }) {
		err = r.refresh(ctx, hard)
	}
	return r.last().outOfSync(), err
}

// doubt refreshes while bad news stands, for as long as Argo CD's cache of the cluster may lag.
// Each change to a CRD makes it reload every schema, and it sees nothing meanwhile.
func (r *release) doubt(ctx context.Context, bad func(*application) bool) error {
	lag := 2 * time.Second
	if r.renders(func(o manifest.Object) bool { return o.Ref.Kind() == "CustomResourceDefinition" }) {
		lag = 30 * time.Second
	}
	return r.refreshWhile(ctx, normal, lag, bad)
}

package argocd

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/seatrial/seatrial/harness/internal/kube"
)

const (
	refreshAnnotation = "argocd.argoproj.io/refresh"
	normal, hard      = "normal", "hard"
	// answerLimit is how long the controller may take over a refresh before it is taken for broken.
	answerLimit = 2 * time.Minute
	// quietLimit is how long an Application may stay as it is before it is nudged.
	quietLimit = 2 * time.Second
)

var errTimeout = errors.New("time ran out")

// nudge makes the controller read the Application again, and asks nothing of it. The controller
// writes its own patches back into its cache, which can bury a request of ours until the next resync, minutes later.
func (r *release) nudge(ctx context.Context) {
	// If this fails, the watch beside it tells why.
	_ = kube.Merge(ctx, r.applications(), r.name(), fmt.Sprintf(`{"metadata":{"annotations":{"seatrial.dev/nudged":"%d"}}}`, time.Now().UnixMilli()))
}

func (r *release) refresh(ctx context.Context, depth string) error {
	if err := kube.Merge(ctx, r.applications(), r.name(), fmt.Sprintf(`{"metadata":{"annotations":{%q:%q}}}`, refreshAnnotation, depth)); err != nil {
		return err
	}
	return r.awaitRefresh(ctx)
}

// refreshWhile refreshes after each second for which bad holds. It is no error if the limit passes.
func (r *release) refreshWhile(ctx context.Context, depth string, limit time.Duration, bad func(*application) bool) error {
	for end := time.Now().Add(limit); bad(r.last()) && time.Now().Before(end); {
		if err := kube.Sleep(ctx, time.Second); err != nil {
			return err
		}
		if err := r.refresh(ctx, depth); err != nil {
			return err
		}
	}
	return nil
}

func (r *release) awaitRefresh(ctx context.Context) error {
	err := r.until(ctx, answerLimit, func(app *application) (bool, error) { return app.Annotations[refreshAnnotation] == "", nil })
	if errors.Is(err, errTimeout) {
		return fmt.Errorf("argocd did not refresh the Application within %s", answerLimit)
	}
	return err
}

// until fails with errTimeout when the time is up.
func (r *release) until(ctx context.Context, limit time.Duration, done func(*application) (bool, error)) error {
	ctx, cancel := context.WithTimeoutCause(ctx, limit, errTimeout)
	defer cancel()
	quiet := time.AfterFunc(quietLimit, func() { r.nudge(ctx) })
	defer quiet.Stop()
	return kube.Until(ctx, r.applications(), r.name(), func(app *application) (bool, error) {
		quiet.Reset(quietLimit)
		if app == nil {
			return false, errGone
		}
		r.mu.Lock()
		r.seen = *app
		r.mu.Unlock()
		return done(app)
	})
}

func (r *release) last() *application {
	r.mu.Lock()
	defer r.mu.Unlock()
	seen := r.seen
	return &seen
}

// Status is the Application's, as it was last seen.
func (r *release) Status(context.Context) (json.RawMessage, error) {
	return json.Marshal(r.last().Status)
}

package run

import (
	"context"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/seatrial/seatrial/harness/internal/kube"
	"github.com/seatrial/seatrial/harness/result"
)

// act carries out an apply, a restart or a hold: the steps that have a reality and no claim.
func (t *taking) act(ctx context.Context) (err error) {
	switch t.step.Action {
	case result.Apply:
		err = t.apply(ctx)
	case result.Restart:
		err = t.restart(ctx)
	default:
		err = t.hold(ctx)
	}
	if err != nil {
		return err
	}
	t.evidence.Claimed = t.recorder.Now()
	return t.catchUp(ctx)
}

func (t *taking) apply(ctx context.Context) error {
	if err := t.unrendered[t.index]; err != nil {
		return fmt.Errorf("the chart to apply does not render: %w", err)
	}
	// A kind whose CRD has just been applied takes a moment to be served.
	const servedWithin = 10 * time.Second
	for _, object := range t.evidence.Manifest {
		err := t.Cluster.Client.Apply(ctx, t.Namespace, object.Body)
		if meta.IsNoMatchError(err) {
			err = kube.Retry(ctx, servedWithin, func(ctx context.Context) error { return t.Cluster.Client.Apply(ctx, t.Namespace, object.Body) })
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// restart does what kubectl rollout restart does.
func (t *taking) restart(ctx context.Context) error {
	target, err := t.target(ctx)
	if err != nil {
		return err
	}
	const stamp = `{"spec":{"template":{"metadata":{"annotations":{"kubectl.kubernetes.io/restartedAt":%q}}}}}`
	return kube.Merge(ctx, target.objects, t.step.Object.Name(), fmt.Sprintf(stamp, time.Now().Format(time.RFC3339Nano)))
}

// hold ends with a check of the engine: one that was down would pass for one that left the release alone.
func (t *taking) hold(ctx context.Context) error {
	if err := sleep(ctx, t.step.Hold); err != nil {
		return err
	}
	return t.checkPulse(ctx)
}

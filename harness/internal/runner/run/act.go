package run

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/input/script"
	"github.com/seatrial/seatrial/harness/internal/kube"
	"github.com/seatrial/seatrial/harness/result"
)

// act carries out the steps that have a reality and no claim.
func (s *stepRunner) act(ctx context.Context) error {
	done := make(chan error, 1)
	acting, stop := context.WithCancel(ctx)
	defer stop()
	go func() { done <- s.perform(acting, s.step) }()
	for {
		select {
		case err := <-done:
			if err := s.noteMiss(ctx, err); err != nil {
				return err
			}
			s.evidence.Claimed = s.recorder.Now()
			return s.catchUp(ctx)
		case <-time.After(tick):
		}
		if err := s.watch(ctx); err != nil {
			stop()
			return cmp.Or(err, <-done)
		}
	}
}

// actDuring takes each action whose event has been seen, and has not been taken yet.
func (s *stepRunner) actDuring(ctx context.Context) error {
	for len(s.pending) > 0 {
		at := slices.IndexFunc(s.pending, func(d script.During) bool { return s.evidence.Events.Has(d.After, d.Verb) })
		if at < 0 {
			break
		}
		due := s.pending[at]
		s.pending = slices.Delete(s.pending, at, at+1)
		if err := s.noteMiss(ctx, s.perform(ctx, due.Step)); err != nil {
			return fmt.Errorf("after %s %s: %w", due.After, due.Verb, err)
		}
	}
	s.evidence.ExternalWriters = s.Cluster.Existing || len(s.pending) > 0
	return nil
}

// perform acts on the cluster, and touches no evidence.
func (r *Run) perform(ctx context.Context, step script.Step) error {
	switch step.Action {
	case result.Apply:
		return r.apply(ctx, step)
	case result.Exec:
		return r.exec(ctx, step)
	case result.Hold:
		if err := kube.Sleep(ctx, step.Hold); err != nil {
			return err
		}
		// An engine that was down would pass for one that left the release alone.
		return r.checkHealth(ctx)
	}
	target, err := r.target(ctx, step)
	if err != nil {
		return err
	}
	switch step.Action {
	case result.Restart:
		// This is what kubectl rollout restart does.
		const stamp = `{"spec":{"template":{"metadata":{"annotations":{"kubectl.kubernetes.io/restartedAt":%q}}}}}`
		err = kube.Merge(ctx, target.objects, step.Object.Name(), fmt.Sprintf(stamp, time.Now().Format(time.RFC3339Nano)))
	case result.Delete:
		err = target.remove(ctx)
	default:
		_, err = target.patch(ctx, step)
	}
	if err != nil {
		return fmt.Errorf("cannot %s %s: %w", step.Action, step.Object, err)
	}
	return nil
}

func (r *Run) apply(ctx context.Context, step script.Step) error {
	if step.Name != "" {
		if err := r.installBeside(ctx, step); err != nil {
			return err
		}
		step.Chart = nil
	}
	objects, err := r.render(ctx, step)
	if err != nil {
		return fmt.Errorf("the chart to apply does not render: %w", err)
	}
	// A kind whose CRD has just been applied takes a moment to be served.
	const servedWithin = 10 * time.Second
	for _, object := range objects {
		body, err := r.withProvisioner(ctx, object.Body)
		if err == nil {
			err = r.Cluster.Client.Apply(ctx, r.Namespace, body)
		}
		if meta.IsNoMatchError(err) {
			err = kube.Retry(ctx, servedWithin, func(ctx context.Context) error { return r.Cluster.Client.Apply(ctx, r.Namespace, body) })
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// installBeside has Helm install a chart that the release needs.
func (r *Run) installBeside(ctx context.Context, step script.Step) error {
	release := r.Script.ReleaseOf(step, r.Namespace)
	target := engine.Target{Name: release.Name, Namespace: release.Namespace}
	outcome, err := r.Helm.Open(target).Do(ctx, engine.Request{Action: result.Install, Release: release, Timeout: step.Timeout})
	if err == nil && outcome.Claim != result.Succeeded {
		return fmt.Errorf("release %s could not be installed: %s", step.Name, outcome.Message)
	}
	return err
}

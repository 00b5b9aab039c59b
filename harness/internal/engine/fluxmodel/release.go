package fluxmodel

import (
	"context"
	"fmt"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	"helm.sh/helm/v4/pkg/action"
	"helm.sh/helm/v4/pkg/release/common"
	releasev1 "helm.sh/helm/v4/pkg/release/v1"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/engine/flux"
	"github.com/seatrial/seatrial/harness/internal/engine/helm4"
	"github.com/seatrial/seatrial/harness/internal/engine/helmsdk"
	"github.com/seatrial/seatrial/harness/result"
)

type release struct {
	*helmsdk.Storage
	caller helmsdk.Caller
	target engine.Target

	// desired is the chart version and values last asked for, and standing what came of them.
	desired   string
	standing  engine.Outcome
	stopDrift func() error
}

func (r *release) Do(ctx context.Context, request engine.Request) (engine.Outcome, error) {
	if err := r.stopDrift(); err != nil {
		return engine.Outcome{}, err
	}
	if err := flux.CheckValues(request.Values); err != nil {
		return engine.Outcome{}, err
	}
	request.Chart = flux.AsInstalled(r.target.Options, request.Release)
	spec, err := flux.HelmRelease(r.target, request)
	if err != nil {
		return engine.Outcome{}, err
	}
	if len(spec.Spec.HealthCheckExprs) > 0 {
		return engine.Outcome{}, engine.SkipError("the HelmRelease has healthCheckExprs, which only the real helm-controller evaluates")
	}
	outcome, err := r.reconcile(ctx, spec, request)
	if err != nil || outcome.Claim != result.Succeeded {
		return outcome, err
	}
	r.Accept()
	if spec.GetDriftDetection().GetMode() == helmv2.DriftDetectionEnabled && request.Action != result.Uninstall {
		err = r.startDrift(ctx, spec)
	}
	return outcome, err
}

func (r *release) Close(context.Context) error { return r.stopDrift() }

// reconcile does what the difference between the spec and Helm's storage calls for, whatever the step is named.
func (r *release) reconcile(ctx context.Context, spec *helmv2.HelmRelease, request engine.Request) (engine.Outcome, error) {
	desired := request.Chart.Version + request.Values.String()
	switch {
	case request.Action == result.Uninstall:
		r.desired = ""
		if latest, err := r.Latest(); latest == nil {
			return engine.Outcome{Claim: result.Succeeded}, err
		}
		return r.helm(ctx, spec, request, result.Uninstall)
	case request.Action == result.Test && r.standing.Claim == result.Succeeded:
		return r.helm(ctx, spec, request, result.Test)
	case desired == r.desired:
		// Changed templates under the same version cause no upgrade, and neither does the state of the cluster.
		return r.standing, nil
	}
	outcome, err := r.deploy(ctx, spec, request)
	r.desired, r.standing = desired, outcome
	return outcome, err
}

// deploy installs or upgrades, with the retries and remediation that the spec asks for.
func (r *release) deploy(ctx context.Context, spec *helmv2.HelmRelease, request engine.Request) (engine.Outcome, error) {
	before, err := r.Latest()
	if err != nil {
		return engine.Outcome{}, err
	}
	// After a failed install that was left in place, the next attempt is an upgrade.
	action, remedy, remediation := result.Upgrade, result.Rollback, spec.GetUpgrade().GetRemediation()
	if before == nil {
		action, remedy, remediation = result.Install, result.Uninstall, spec.GetInstall().GetRemediation()
	}
	for retries := remediation.GetRetries(); ; retries-- {
		outcome, err := r.helm(ctx, spec, request, action)
		if err != nil || outcome.Claim == result.Succeeded || ctx.Err() != nil {
			return outcome, err
		}
		after, err := r.Latest()
		stored := after != nil && (before == nil || after.Number > before.Number)
		if err != nil || !stored || retries == 0 && !remediation.MustRemediateLastFailure() {
			return outcome, err
		}
		remedied, err := r.helm(ctx, spec, request, remedy)
		outcome.Undone = remedied.Claim == result.Succeeded
		if err != nil || retries == 0 || !outcome.Undone {
			return outcome, err
		}
	}
}

// helm runs one Helm action with the settings that the spec gives it.
func (r *release) helm(ctx context.Context, spec *helmv2.HelmRelease, request engine.Request, action result.Action) (engine.Outcome, error) {
	request.Action = action
	return r.caller.Call(ctx, func(work context.Context, getter *helmsdk.Getter) error {
		call := helmsdk.Call{Options: r.target.Options, Request: request, Getter: getter, Waits: ctx, Work: work}
		waiters, err := pollers(work, getter)
		if err != nil {
			return err
		}
		config, err := helm4.Configure(call, waiters)
		if err != nil {
			return err
		}
		if action == result.Upgrade {
			if err := unlock(config, call.Name); err != nil {
				return err
			}
		}
		settings, timeout := helmSettings(spec, action, appliesOnServer(config, call.Name, action))
		call.Timeout, settings.PostRenderer = timeout, postRenderer{spec, request.Settings}
		if err := applyCRDs(config, call, crdPolicy(spec, action), settings.Strategy, settings.ForceConflicts); err != nil {
			return err
		}
		return helm4.Run(config, call, settings)
	})
}

// unlock marks a revision that was left pending as failed, as helm-controller does before it upgrades.
func unlock(config *action.Configuration, name string) error {
	latest := stored(config, name, 0)
	if latest == nil || !latest.Info.Status.IsPending() {
		return nil
	}
	latest.SetStatus(common.StatusFailed, fmt.Sprintf("left %s, and unlocked", latest.Info.Status))
	return config.Releases.Update(latest)
}

// appliesOnServer is false for a release that Helm 3 made. Helm refuses to force conflicts on such a release.
func appliesOnServer(config *action.Configuration, name string, act result.Action) bool {
	back := 0
	if act == result.Rollback {
		back = 1
	}
	basis := stored(config, name, back)
	return act == result.Install || basis == nil || basis.ApplyMethod == string(releasev1.ApplyMethodServerSideApply)
}

// stored is the revision that lies so many before the latest. It is nil if that cannot be read, which the action itself then reports.
func stored(config *action.Configuration, name string, back int) *releasev1.Release {
	found, _ := config.Releases.Last(name)
	if latest, _ := found.(*releasev1.Release); latest != nil && back > 0 {
		found, _ = config.Releases.Get(name, latest.Version-back)
	}
	revision, _ := found.(*releasev1.Release)
	return revision
}

package flux

import (
	"cmp"
	"encoding/json"
	"fmt"
	"time"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/input/chart"
)

// mostRetries bounds remediation, which users often leave without a limit.
const mostRetries = 3

// configured is the user's own settings, with the engine's options over them. Its Install and Upgrade are never nil, even with an error.
func configured(options engine.Options, settings chart.Settings) (helmv2.HelmReleaseSpec, error) {
	spec, err := ownFields(settings)
	install, upgrade := spec.Install, spec.Upgrade
	if options.Has(noWait) {
		install.DisableWait, upgrade.DisableWait = true, true
	}
	if options.Has(legacy) {
		spec.WaitStrategy = &helmv2.WaitStrategy{Name: helmv2.WaitStrategyLegacy}
	}
	if options.Has(drift) {
		spec.DriftDetection = cmp.Or(spec.DriftDetection, &helmv2.DriftDetection{})
		spec.DriftDetection.Mode = helmv2.DriftDetectionEnabled
	}
	if options.Has(remediate) {
		install.Remediation, upgrade.Remediation = &helmv2.InstallRemediation{Retries: 1}, &helmv2.UpgradeRemediation{Retries: 1}
	}
	if options.Has(skipCRDs) {
		upgrade.CRDs = helmv2.Skip
	}
	if options.Has(replaceCRDs) {
		install.CRDs, upgrade.CRDs = helmv2.CreateReplace, helmv2.CreateReplace
	}
	return spec, err
}

// ownFields takes only the fields that say how to deploy, so that no setting can name a cluster, an account or a source.
func ownFields(settings chart.Settings) (helmv2.HelmReleaseSpec, error) {
	var own helmv2.HelmReleaseSpec
	var err error
	if len(settings.HelmRelease) > 0 {
		if err = json.Unmarshal(settings.HelmRelease, &own); err != nil {
			own, err = helmv2.HelmReleaseSpec{}, fmt.Errorf("the HelmRelease's spec: %w", err)
		}
	}
	install, upgrade := cmp.Or(own.Install, &helmv2.Install{}), cmp.Or(own.Upgrade, &helmv2.Upgrade{})
	install.CreateNamespace = false // the run has made it
	// RetryOnFailure leaves a failed release in place and never gives up. With no remediation, the first failure is the claim.
	if install.GetRetry(false) != nil {
		install.Strategy, install.Remediation = nil, nil
	}
	if upgrade.GetRetry(false) != nil {
		upgrade.Strategy, upgrade.Remediation = nil, nil
	}
	if r := install.Remediation; r != nil && (r.Retries < 0 || r.Retries > mostRetries) {
		r.Retries = mostRetries
	}
	if r := upgrade.Remediation; r != nil && (r.Retries < 0 || r.Retries > mostRetries) {
		r.Retries = mostRetries
	}
	return helmv2.HelmReleaseSpec{
		Install: install, Upgrade: upgrade, Test: own.Test, Rollback: own.Rollback, Uninstall: own.Uninstall,
		Timeout: own.Timeout, WaitStrategy: own.WaitStrategy, HealthCheckExprs: own.HealthCheckExprs,
		MaxHistory: own.MaxHistory, PersistentClient: own.PersistentClient, DriftDetection: own.DriftDetection,
		PostRenderers: own.PostRenderers, PostRenderStrategy: own.PostRenderStrategy, CommonMetadata: own.CommonMetadata,
	}, err
}

// neverRetryForEver names the usual strategy, under which a failure becomes final.
func neverRetryForEver(spec *helmv2.HelmReleaseSpec) {
	const name = string(helmv2.ActionStrategyRemediateOnFailure)
	spec.Install.Strategy, spec.Upgrade.Strategy = &helmv2.InstallStrategy{Name: name}, &helmv2.UpgradeStrategy{Name: name}
}

// limitTimeouts lets the user's own time-outs stand where they are shorter than the step's.
func limitTimeouts(spec *helmv2.HelmReleaseSpec, limit time.Duration) {
	spec.Timeout = cmp.Or(spec.Timeout, &metav1.Duration{Duration: limit})
	own := &helmv2.HelmRelease{Spec: *spec}
	for _, timeout := range []*metav1.Duration{
		spec.Timeout, spec.Install.Timeout, spec.Upgrade.Timeout, own.GetTest().Timeout, own.GetRollback().Timeout, own.GetUninstall().Timeout,
	} {
		if timeout != nil && (timeout.Duration <= 0 || timeout.Duration > limit) {
			timeout.Duration = limit
		}
	}
}

// fitVersion refuses a field that the controller's own CRD lacks. It drops the legacy wait, which is the only one there.
func fitVersion(spec *helmv2.HelmReleaseSpec, id engine.ID) error {
	own := &helmv2.HelmRelease{Spec: *spec}
	if own.GetWaitStrategy() == helmv2.WaitStrategyLegacy && before(id, usesHelm4) {
		spec.WaitStrategy = nil
	}
	for _, field := range []struct {
		name, since string
		set         bool
	}{
		{"waitStrategy", usesHelm4, spec.WaitStrategy != nil},
		{"healthCheckExprs", usesHelm4, len(spec.HealthCheckExprs) > 0},
		{"install.serverSideApply", usesHelm4, spec.Install.ServerSideApply != nil},
		{"upgrade.serverSideApply", usesHelm4, spec.Upgrade.ServerSideApply != ""},
		{"rollback.serverSideApply", usesHelm4, own.GetRollback().ServerSideApply != ""},
		{"postRenderStrategy", hooksPatched, spec.PostRenderStrategy != ""},
		{"upgrade.chartNameChangeStrategy", hooksPatched, spec.Upgrade.ChartNameChangeStrategy != ""},
	} {
		if field.set && before(id, field.since) {
			return engine.SkipError(fmt.Sprintf("the HelmRelease sets %s, which helm-controller has only from %s", field.name, field.since))
		}
	}
	return nil
}

package flux

import (
	"encoding/json"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	sourcev1 "github.com/fluxcd/source-controller/api/v1"
	"k8s.io/utils/ptr"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/engine/lifecycle"
	"github.com/seatrial/seatrial/harness/internal/input/chart"
)

// Manager is the field manager of helm-controller.
const Manager = "helm-controller"

// semantics follows the settings for an install, or from revision 2 those for an upgrade.
// Settings that cannot be read count as none: adjust and the driver report them.
func semantics(id engine.ID, release chart.Release) lifecycle.Semantics {
	spec, _ := configured(id.Options, release.Settings)
	own, install, upgrade := &helmv2.HelmRelease{Spec: spec}, spec.Install, spec.Upgrade
	helm4 := !before(id, usesHelm4)
	s := lifecycle.Semantics{
		Order: lifecycle.Order{UpgradesToRollBack: true}, Helm4: helm4, StoresRelease: true, Prunes: true, SkipsUnchanged: true,
		AddsBuildMetadata: hasDigest(id.Options, release.Settings), CachesKinds: own.UsePersistentClient(),
		Kustomizes: postRenderStrategy(id, spec) == helmv2.PostRenderStrategyCombined,
		SelfHeals:  own.GetDriftDetection().GetMode() == helmv2.DriftDetectionEnabled,
		Manager:    Manager, Succeeds: Manager, ForcesConflicts: true,
	}

	installsOnServer := helm4 && ptr.Deref(install.ServerSideApply, true)
	upgradesOnServer := helm4 && upgrade.ServerSideApply == helmv2.ServerSideApplyEnabled ||
		installsOnServer && upgrade.ServerSideApply != helmv2.ServerSideApplyDisabled
	waits, waitsForJobs := !install.DisableWait, !install.DisableWaitForJobs
	s.ServerSideApply, s.TakesOwnership = installsOnServer, !install.DisableTakeOwnership
	if release.Revision > 1 {
		waits, waitsForJobs = !upgrade.DisableWait, !upgrade.DisableWaitForJobs
		s.ServerSideApply, s.TakesOwnership, s.Replaces = upgradesOnServer, !upgrade.DisableTakeOwnership, upgrade.Force && !upgradesOnServer
		s.KeepsApplyMethod, s.ReusesValues = upgrade.ServerSideApply != helmv2.ServerSideApplyEnabled, upgrade.PreserveValues
	}

	s.WaitsForJobs = waits && waitsForJobs
	switch {
	case !waits:
		s.PollsStatus = helm4 // for hooks
	case !helm4 || own.GetWaitStrategy() == helmv2.WaitStrategyLegacy:
		s.Wait = lifecycle.LegacyWait
	default:
		s.Wait, s.PollsStatus = lifecycle.StatusWait, true
	}

	// No policy means Create, and to create on the server is to overwrite.
	switch {
	case upgrade.CRDs == helmv2.Skip:
		s.CRDs = lifecycle.SkipCRDs
	case upgrade.CRDs == helmv2.CreateReplace || upgradesOnServer:
		s.CRDs = lifecycle.ReplaceCRDs
	default:
		s.CRDs = lifecycle.CreateCRDs
	}
	return s
}

func postRenderStrategy(id engine.ID, spec helmv2.HelmReleaseSpec) helmv2.PostRenderStrategy {
	switch {
	case before(id, usesHelm4), !before(id, hooksUnpatched) && before(id, hooksPatched):
		return helmv2.PostRenderStrategyNoHooks
	case spec.PostRenderStrategy != "":
		return spec.PostRenderStrategy
	}
	return helmv2.PostRenderStrategyCombined
}

// hasDigest reports whether the chart's version gets build metadata: under the engine's option, or from the user's own kind of source.
func hasDigest(options engine.Options, settings chart.Settings) bool {
	var own struct{ ChartRef struct{ Kind string } }
	_ = json.Unmarshal(settings.HelmRelease, &own) // configured reports it
	return options.Has(oci) || own.ChartRef.Kind == sourcev1.OCIRepositoryKind
}

// revision is what a source would call this version of the chart.
func revision(options engine.Options, release chart.Release) string {
	if hasDigest(options, release.Settings) {
		return "sha256:" + release.Chart.Digest
	}
	return release.Chart.Version
}

// AsInstalled is the chart as helm-controller hands it to Helm. If the revision is a digest, the controller
// makes the first 12 digits the version's build metadata, so that a tag which has moved causes an upgrade.
func AsInstalled(options engine.Options, release chart.Release) *chart.Chart {
	if release.Chart == nil || !hasDigest(options, release.Settings) {
		return release.Chart
	}
	return release.Chart.WithBuildMetadata()
}

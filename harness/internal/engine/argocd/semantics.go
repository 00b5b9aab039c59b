package argocd

import (
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/engine/lifecycle"
	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/internal/manifest"
)

func order(id engine.ID) lifecycle.Order {
	o := lifecycle.SyncOrder()
	o.SkipsPreDelete = !since(id, runsPreDelete)
	return o
}

// semantics takes settings that cannot be read for none: adjust and the driver report them.
func semantics(id engine.ID, release chart.Release) lifecycle.Semantics {
	own, _ := configured(id.Options, release.Settings)
	// Replace wins over server-side apply.
	replaces, prunes := own.has("Replace=true"), own.prunes()
	s := lifecycle.Semantics{
		Order: order(id), Helm4: since(id, usesHelm4), AlwaysInstalls: true, TakesOwnership: true, CRDs: lifecycle.ManageCRDs,
		Prunes: prunes, PrunesKept: prunes, Replaces: replaces,
		ServerSideApply: own.has(serverSideApply) && !replaces, KeepsLastApplied: !own.has(serverSideApply) && !replaces,
		SyncsOnDiff: own.automated(), SelfHeals: own.automated() && own.SyncPolicy.Automated.SelfHeal,
		NamesHooks: true, ReconcilesRBAC: true, AlwaysReconcilesRBAC: alwaysReconcilesRBAC(id),
		Manager: "argocd-controller", ForcesConflicts: true, SucceedsLastApplied: true,
		DiffsOnServer: strings.Contains(own.CompareOptions, "ServerSideDiff=true"),
	}
	if since(id, migratesManagers) && !own.has("ClientSideApplyMigration=false") {
		s.Succeeds = "kubectl-client-side-apply"
	}
	if len(own.IgnoreDifferences) > 0 {
		entries := readIgnored(own.IgnoreDifferences)
		s.Ignores, s.IgnoresManager, s.KeepsIgnored = entries.paths, entries.haveManager, own.has("RespectIgnoreDifferences=true")
	}
	if !id.Options.Has(noWait) {
		s.Wait, s.WaitsForJobs = lifecycle.HealthWait, true
	}
	return s
}

// adjust leaves out what the settings keep from being rendered.
func adjust(id engine.ID, release chart.Release, objects manifest.Manifest) (manifest.Manifest, error) {
	own, err := configured(id.Options, release.Settings)
	helm := own.Source.Helm
	return slices.DeleteFunc(slices.Clone(objects), func(o manifest.Object) bool {
		return helm.SkipCRDs && o.FromCRDs || helm.SkipTests && o.IsTest() || own.SkipHooks && isPrintedHook(o)
	}), err
}

// isPrintedHook holds for what helm template prints only without --no-hooks.
func isPrintedHook(o manifest.Object) bool { return lifecycle.HelmOrder().IsHook(o) && !o.IsDropped() }

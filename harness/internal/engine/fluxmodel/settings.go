package fluxmodel

import (
	"strconv"
	"time"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	"helm.sh/helm/v4/pkg/action"
	"helm.sh/helm/v4/pkg/kube"
	"k8s.io/utils/ptr"

	"github.com/seatrial/seatrial/harness/internal/engine/helm4"
	"github.com/seatrial/seatrial/harness/result"
)

// helmSettings are those that a HelmRelease gives one of Helm's actions. wasServerSide says how the latest revision was applied.
func helmSettings(spec *helmv2.HelmRelease, taken result.Action, wasServerSide bool) (helm4.Settings, time.Duration) {
	s := helm4.Settings{MaxHistory: spec.GetMaxHistory(), SkipCRDs: true, Strategy: kube.StatusWatcherStrategy}
	if spec.GetWaitStrategy() == helmv2.WaitStrategyLegacy {
		s.Strategy = kube.LegacyStrategy
	}
	timeout, postRenderStrategy := spec.GetTimeout(), action.PostRenderStrategy(spec.Spec.PostRenderStrategy)
	var disableWait, force bool
	serverSide := func(mode helmv2.ServerSideApplyMode) bool {
		return mode == helmv2.ServerSideApplyEnabled || wasServerSide && mode != helmv2.ServerSideApplyDisabled
	}
	switch taken {
	case result.Install:
		own := spec.GetInstall()
		timeout, disableWait, s.Jobs = own.GetTimeout(timeout), own.DisableWait, !own.DisableWaitForJobs
		s.TakeOwnership, s.ForceConflicts = !own.DisableTakeOwnership, ptr.Deref(own.ServerSideApply, true)
		s.Install = func(a *action.Install) {
			a.DisableHooks, a.DisableOpenAPIValidation, a.Replace = own.DisableHooks, own.DisableOpenAPIValidation, own.Replace
			a.SkipSchemaValidation, a.PostRenderStrategy = own.DisableSchemaValidation, postRenderStrategy
		}
	case result.Upgrade:
		own := spec.GetUpgrade()
		timeout, disableWait, s.Jobs = own.GetTimeout(timeout), own.DisableWait, !own.DisableWaitForJobs
		s.TakeOwnership, s.ForceConflicts, force = !own.DisableTakeOwnership, serverSide(own.ServerSideApply), own.Force
		s.Upgrade = func(a *action.Upgrade) {
			a.DisableHooks, a.DisableOpenAPIValidation, a.CleanupOnFail = own.DisableHooks, own.DisableOpenAPIValidation, own.CleanupOnFail
			a.SkipSchemaValidation, a.PostRenderStrategy = own.DisableSchemaValidation, postRenderStrategy
			a.ResetValues, a.ReuseValues = !own.PreserveValues, own.PreserveValues
		}
	case result.Rollback:
		own := spec.GetRollback()
		timeout, disableWait, s.Jobs = own.GetTimeout(timeout), own.DisableWait, !own.DisableWaitForJobs
		s.ForceConflicts, force = serverSide(own.ServerSideApply), own.Force
		s.Rollback = func(a *action.Rollback) { a.DisableHooks, a.CleanupOnFail = own.DisableHooks, own.CleanupOnFail }
	case result.Uninstall:
		own := spec.GetUninstall()
		timeout, disableWait = own.GetTimeout(timeout), own.DisableWait
		s.Uninstall = func(a *action.Uninstall) {
			a.DisableHooks, a.KeepHistory, a.DeletionPropagation = own.DisableHooks, own.KeepHistory, own.GetDeletionPropagation()
		}
	default:
		own := spec.GetTest()
		timeout = own.GetTimeout(timeout)
		s.Test = func(a *action.ReleaseTesting) {
			for _, filter := range own.GetFilters() {
				key := action.IncludeNameFilter
				if filter.Exclude {
					key = action.ExcludeNameFilter
				}
				a.Filters[key] = append(a.Filters[key], filter.Name)
			}
		}
	}
	if disableWait {
		s.Strategy = kube.HookOnlyStrategy
	}
	// Flux forces conflicts whenever it applies on the server, and replaces only when it does not.
	s.ServerSideApply, s.ForceReplace = strconv.FormatBool(s.ForceConflicts), force && !s.ForceConflicts
	return s, timeout.Duration
}

// Package lifecycle says what each engine does with a chart, and in which order. It needs no cluster.
package lifecycle

import (
	"cmp"
	"slices"

	"helm.sh/helm/v3/pkg/releaseutil"

	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// Order says when an engine makes, awaits and deletes each object of a chart.
// Each field names one behaviour, so that no rule needs to know an engine's name. The zero value is Helm's.
type Order struct {
	// ReadsArgoHooks lets argocd.argoproj.io/hook make an object a hook, and win over Helm's annotation.
	ReadsArgoHooks bool
	// ReadsSyncOptions lets argocd.argoproj.io/sync-options change how an object is applied and deleted.
	ReadsSyncOptions bool
	// IgnoresHooks marks an engine to which every hook is an ordinary object.
	IgnoresHooks bool
	// RerunsInstallHooks marks an engine that tells no install from an upgrade: every deployment runs the hooks of both.
	RerunsInstallHooks bool
	// UpgradesToRollBack marks an engine that rolls back by deploying the earlier chart, with its upgrade hooks.
	UpgradesToRollBack bool
	// SkipsPreDelete marks an engine that runs no pre-delete hook.
	SkipsPreDelete bool
	// HookHidesNamesake marks an engine that takes a hook and an ordinary resource of one name for one object, the hook.
	HookHidesNamesake bool

	// ByWave makes the objects of one wave side by side, and starts the next when all are healthy.
	// Otherwise hooks run one at a time, by weight and then by name.
	ByWave bool
	// DeleteHooksAtOnce marks an engine that creates the hooks of an uninstall together, whatever their waves.
	DeleteHooksAtOnce bool
	// SortsCRDs marks an engine that makes each CRD, of crds/ or not, in its wave and ahead of the resources that need it.
	SortsCRDs bool

	// JudgesHealth marks an engine that keeps judging each object's health, by checks of its own.
	// To those a suspended CronJob, a paused Deployment and a budget that cannot be computed are not healthy.
	JudgesHealth bool
	// Compares marks an engine that compares each live object with the manifest, and reports what differs or is missing.
	Compares bool

	// DeletesHooksLast marks an engine that acts on a hook's delete policy when the action ends, and not when the hook's event does.
	DeletesHooksLast bool
	// AwaitsPruning marks an engine that waits until what it prunes is gone.
	AwaitsPruning bool
	// NeverDeletesCRDs marks an engine that tracks no CRD, not even one of templates/.
	NeverDeletesCRDs bool

	// WithoutLookup marks an engine that renders as helm template does, so that lookup finds nothing.
	WithoutLookup bool
}

// HelmOrder is the order that a chart's author expects.
func HelmOrder() Order { return Order{} }

// SyncOrder is what every release of Argo CD has in common.
func SyncOrder() Order {
	return Order{
		ReadsArgoHooks: true, ReadsSyncOptions: true, RerunsInstallHooks: true, HookHidesNamesake: true,
		ByWave: true, DeleteHooksAtOnce: true, SortsCRDs: true,
		JudgesHealth: true, Compares: true,
		DeletesHooksLast: true, AwaitsPruning: true, NeverDeletesCRDs: true,
		WithoutLookup: true,
	}
}

// Phase is a part of an action.
type Phase int

// The phases, in order.
const (
	Never Phase = iota // a hook that this action does not run
	Pre
	Main
	Post
)

// IsHook reports whether the engine takes the object for a hook, of any action. One that Helm drops is a hook that never runs.
func (order Order) IsHook(o manifest.Object) bool {
	switch {
	case o.IsDropped():
		return true
	case order.ReadsArgoHooks:
		return len(o.ArgoHooks) > 0 || len(o.HelmHooks) > 0 && !slices.Equal(o.HelmHooks, []string{"crd-install"})
	}
	// Helm reads no annotation in crds/.
	return !order.IgnoresHooks && len(o.HelmHooks) > 0 && !o.FromCRDs
}

// IsOrdinary reports whether the object is part of the release itself.
func (order Order) IsOrdinary(o manifest.Object) bool { return !order.IsHook(o) && !o.FromCRDs }

// Deploys reports whether the action brings a manifest of its own. The others work on the one that is there.
func Deploys(action result.Action) bool { return action != result.Test && action != result.Uninstall }

// Runs reports whether the action makes the object in that phase. A hook may run in two.
func (order Order) Runs(o manifest.Object, action result.Action, phase Phase) bool {
	if !order.IsHook(o) {
		return phase == Main && Deploys(action)
	}
	if o.IsDropped() || order.SkipsPreDelete && action == result.Uninstall && phase == Pre {
		return false
	}
	helmEvents, argoType := order.hookEvents(action, phase)
	if order.ReadsArgoHooks && len(o.ArgoHooks) > 0 {
		return slices.Contains(o.ArgoHooks, argoType)
	}
	// The releases of Argo CD that skip pre-delete hooks also take post-delete only where it stands alone.
	if order.SkipsPreDelete && action == result.Uninstall && len(o.HelmHooks) > 1 {
		return false
	}
	events := o.HelmHooks
	if order.ReadsArgoHooks && o.WrittenHook() != "" {
		events = o.WrittenEvents() // only Helm lets a name have capitals
	}
	return slices.ContainsFunc(helmEvents, func(event string) bool { return slices.Contains(events, event) })
}

func (order Order) hookEvents(action result.Action, phase Phase) (helmEvents []string, argoType string) {
	if phase == Main {
		switch action {
		case result.Test:
			return []string{"test", "test-success"}, ""
		case result.Uninstall:
			return nil, ""
		}
		return nil, "Sync"
	}
	helmPrefix, argoPrefix := "pre-", "Pre"
	if phase == Post {
		helmPrefix, argoPrefix = "post-", "Post"
	}
	switch {
	case action == result.Uninstall:
		return []string{helmPrefix + "delete"}, argoPrefix + "Delete"
	case order.RerunsInstallHooks:
		return []string{helmPrefix + "install", helmPrefix + "upgrade"}, argoPrefix + "Sync"
	case action == result.Redeploy, action == result.Interrupt, action == result.Rollback && order.UpgradesToRollBack:
		return []string{helmPrefix + "upgrade"}, ""
	default:
		return []string{helmPrefix + string(action)}, ""
	}
}

// Phase is the first phase in which the action makes the object.
func (order Order) Phase(o manifest.Object, action result.Action) Phase {
	for _, phase := range []Phase{Pre, Main, Post} {
		if order.Runs(o, action, phase) {
			return phase
		}
	}
	return Never
}

// Awaits reports whether the engine makes later only after it has seen first end or become healthy.
func (order Order) Awaits(first, later manifest.Object, action result.Action) bool {
	firstPhase, laterPhase := order.Phase(first, action), order.Phase(later, action)
	switch {
	case firstPhase == Never || laterPhase == Never:
		return false
	case firstPhase != laterPhase:
		return firstPhase < laterPhase
	}
	return order.Precedes(first, later, action)
}

// Precedes is Awaits for two objects that the action makes in one phase.
func (order Order) Precedes(first, later manifest.Object, action result.Action) bool {
	switch {
	case order.DeleteHooksAtOnce && action == result.Uninstall:
		return false
	case order.ByWave:
		return first.Wave < later.Wave
	case !order.IsHook(first):
		return false // Helm creates all the ordinary resources before it waits
	default:
		// Where weight and name tie, kind decides, and whatever a pod can need sorts before Pod and Job.
		return cmp.Or(cmp.Compare(first.Weight, later.Weight), cmp.Compare(first.Ref.Name(), later.Ref.Name())) < 0
	}
}

// Compare sorts the objects of one phase as the engine creates them.
func (order Order) Compare(a, b manifest.Object) int {
	byName := cmp.Compare(a.Ref.Name(), b.Ref.Name())
	if order.ByWave {
		return cmp.Or(cmp.Compare(a.Wave, b.Wave), ByKind(a, b), byName)
	}
	return cmp.Or(cmp.Compare(a.Weight, b.Weight), byName, ByKind(a, b))
}

// ByKind is Helm's order of kinds, which Argo CD has taken over.
func ByKind(a, b manifest.Object) int {
	// Other kinds wrap round to last.
	rank := func(o manifest.Object) uint { return uint(slices.Index(releaseutil.InstallOrder, o.Ref.Kind())) }
	return cmp.Compare(rank(a), rank(b))
}

// DeletedOnSuccess reports whether a hook's delete policy removes it once all has gone well.
func (order Order) DeletedOnSuccess(o manifest.Object) bool {
	byHelms := slices.Contains(o.DeletePolicies, "hook-succeeded")
	byArgos := order.ReadsArgoHooks && slices.Contains(o.DeletePolicies, "HookSucceeded")
	return (byHelms || byArgos) && order.IsHook(o)
}

// Gate is the hook that seatrial adds to a chart, at which an interrupt kills the engine.
const (
	GateName              = "seatrial-interrupt"
	Gate     timeline.Ref = "Job/" + GateName
)

// InterruptedIn is the phase at whose end an interrupt kills the engine: the first in which it has written something.
// That is Pre if the action runs a hook there, and Post otherwise.
func (order Order) InterruptedIn(m manifest.Manifest, action result.Action) Phase {
	if slices.ContainsFunc(m, func(o manifest.Object) bool { return order.Runs(o, action, Pre) }) {
		return Pre
	}
	return Post
}

// Package lifecycle says what each engine does with a chart, and in which order. It needs no cluster.
package lifecycle

import (
	"cmp"
	"slices"

	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
)

// Order says when an engine makes each object of a chart. Each engine gives its own, so that no rule needs to know an engine's name.
type Order struct {
	// Syncs marks an engine that knows no install, upgrade or rollback: every deployment runs the install and the upgrade hooks.
	Syncs bool `json:"syncs,omitempty"`
	// ReadsArgoHooks lets argocd.argoproj.io/hook make an object a hook, and win over Helm's annotation.
	ReadsArgoHooks bool `json:"readsArgoHooks,omitempty"`
	// ByWave runs the hooks of one wave side by side. Otherwise they run one at a time, by weight and then by name.
	ByWave bool `json:"byWave,omitempty"`
	// IgnoresHooks marks an engine to which every hook is an ordinary object.
	IgnoresHooks bool `json:"ignoresHooks,omitempty"`
	// SkipsPreDelete marks an engine that runs no pre-delete hook.
	SkipsPreDelete bool `json:"skipsPreDelete,omitempty"`
	// WithoutLookup marks an engine that renders as helm template does, so that lookup finds nothing.
	WithoutLookup bool `json:"withoutLookup,omitempty"`
}

// HelmOrder is the order that a chart's author expects.
func HelmOrder() Order { return Order{} }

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
	case order.Syncs:
		return []string{helmPrefix + "install", helmPrefix + "upgrade"}, argoPrefix + "Sync"
	case action == result.Redeploy || action == result.Interrupt:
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
	case order.ByWave:
		return first.Wave < later.Wave
	case !order.IsHook(first):
		return false // Helm creates all the ordinary resources before it waits
	default:
		// Where weight and name tie, kind decides, and whatever a pod can need sorts before Pod and Job.
		return cmp.Or(cmp.Compare(first.Weight, later.Weight), cmp.Compare(first.Ref.Name(), later.Ref.Name())) < 0
	}
}

// DeletedOnSuccess reports whether a hook's delete policy removes it once all has gone well.
func (order Order) DeletedOnSuccess(o manifest.Object) bool {
	return order.IsHook(o) && (slices.Contains(o.DeletePolicies, "hook-succeeded") || order.ReadsArgoHooks && slices.Contains(o.DeletePolicies, "HookSucceeded"))
}

package facts

import (
	"slices"

	"github.com/seatrial/seatrial/harness/internal/engine/lifecycle"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// Applied lists the objects that the step would send to the cluster, hooks too. Callers share it, and must not change it.
func (p Prediction) Applied() manifest.Manifest {
	return once(p.Step, "applied", func() manifest.Manifest { return slices.Clip(p.Where(p.sends)) })
}

func (p Prediction) sends(o manifest.Object) bool {
	switch {
	case p.Action == result.Redeploy && p.Semantics.SkipsUnchanged:
		return false
	case o.FromCRDs && p.Action != result.Install && p.Semantics.CRDs == lifecycle.SkipCRDs:
		return false
	}
	return p.Order.Phase(o, p.Action) != lifecycle.Never
}

// Standing gives what earlier steps of the release have left in the cluster. Callers share it, and must not change it.
func (p Prediction) Standing() map[timeline.Ref]manifest.Object {
	return once(p.Step, "standing", func() map[timeline.Ref]manifest.Object {
		return append(slices.DeleteFunc(slices.Clone(p.Previous), p.Order.IsHook), p.Leftovers...).ByRef()
	})
}

// Ignored lists the paths of an object that the engine leaves out when it compares.
func (p Prediction) Ignored(o manifest.Object) []string {
	if p.Semantics.Ignores == nil {
		return nil
	}
	return p.Semantics.Ignores(o, p.Namespace)
}

// HasSyncOption reports whether an object asks for one of Argo CD's sync options, such as Prune=false, of an engine that reads them.
func (e Step) HasSyncOption(o manifest.Object, option string) bool {
	return e.Order.ReadsSyncOptions && o.HasSyncOption(option)
}

// AppliesOnServer reports whether the engine would use server-side apply for an object.
func (p Prediction) AppliesOnServer(o manifest.Object) bool {
	byDefault := p.Semantics.ServerSideApply && !p.HasSyncOption(o, "ServerSideApply=false")
	asked := p.HasSyncOption(o, "ServerSideApply=true") && !p.Semantics.Replaces
	return (byDefault || asked) && !p.HasSyncOption(o, "Replace=true")
}

// PatchesFromClient reports whether the engine would neither apply an object on the server nor send it whole.
func (p Prediction) PatchesFromClient(o manifest.Object) bool {
	return !p.AppliesOnServer(o) && !p.sendsWhole(o)
}

func (p Prediction) sendsWhole(o manifest.Object) bool {
	return p.Semantics.Replaces || p.HasSyncOption(o, "Replace=true")
}

// recreates reports whether the engine would delete an object and create it again, where the API server refuses to change it.
// kubectl auth reconcile does so with a binding whose role has changed.
func (p Prediction) recreates(o manifest.Object) bool {
	reconciles := p.Semantics.ReconcilesRBAC && IsBinding(o.Ref) && (p.Semantics.AlwaysReconcilesRBAC || p.PatchesFromClient(o))
	return reconciles || p.HasSyncOption(o, "Force=true")
}

// removes reports whether the engine would delete an object that leaves the release.
func (p Prediction) removes(o manifest.Object) bool {
	switch {
	case p.Order.IsHook(o), p.Order.NeverDeletesCRDs && IsCRD(o.Ref), o.FromCRDs && p.Semantics.CRDs != lifecycle.ManageCRDs:
		return false
	case p.Action == result.Uninstall:
		return !o.Keep && !p.HasSyncOption(o, "Delete=false")
	case p.HasSyncOption(o, "Prune=false"), p.HasSyncOption(o, "Prune=confirm"):
		return false
	}
	return p.Semantics.Prunes && (!o.Keep || p.Semantics.PrunesKept)
}

// IsCRD reports whether an object is a CustomResourceDefinition.
func IsCRD(ref timeline.Ref) bool { return ref.Kind() == "CustomResourceDefinition" }

// deletedBeforeCreation reports whether the engine deletes what is left of a hook before it runs it again.
func deletedBeforeCreation(hook manifest.Object) bool {
	policies := hook.DeletePolicies
	return len(policies) == 0 || slices.Contains(policies, "before-hook-creation") || slices.Contains(policies, "BeforeHookCreation")
}

// Withdrawn lists the objects from beside the release that have been deleted since its last deployment, and that nothing brings back.
func (p Prediction) Withdrawn() (gone []timeline.Ref) {
	for _, edit := range p.HandEdits {
		_, inChart := p.Rendered(edit.Object)
		_, isSupplied := p.Supplied.Find(edit.Object)
		if _, wasInChart := p.Previous.Find(edit.Object); edit.Patch == nil && !inChart && !wasInChart && !isSupplied {
			gone = append(gone, edit.Object)
		}
	}
	return gone
}

// NewValuesBeside lists the paths of the data that a Secret or a ConfigMap from beside the release has been given since the last deployment.
func (p Prediction) NewValuesBeside(ref timeline.Ref) []string {
	old, stood := p.SuppliedBefore.Find(ref)
	now, stands := p.Supplied.Find(ref)
	if _, inChart := p.Rendered(ref); inChart || !stood || !stands || old.Body == now.Body {
		return nil
	}
	return lists.Filter(now.Fields.Differences(old.Fields), func(path string) bool {
		return now.Fields[path] != "" && manifest.IsWithin(path, "data", "binaryData")
	})
}

// IsIdle reports whether the engine would see nothing new, and so do nothing.
func (p Prediction) IsIdle() bool {
	return p.Action == result.Redeploy && p.Semantics.SkipsUnchanged || p.Schedule().Idle
}

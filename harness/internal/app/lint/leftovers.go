package lint

import (
	"slices"

	"github.com/seatrial/seatrial/harness/internal/engine/lifecycle"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
)

// leftAfter is what a step leaves in the cluster beside the release's own objects.
func (w *walk) leftAfter(p facts.Prediction) manifest.Manifest {
	ran := p.Where(func(o manifest.Object) bool { return p.Order.Phase(o, p.Action) != lifecycle.Never })
	dropped := w.without(p.Previous, p.Where(func(o manifest.Object) bool { return !p.Order.IsHook(o) }))
	if p.Action == result.Uninstall {
		dropped = p.Manifest
	}
	kept := slices.DeleteFunc(slices.Clone(dropped), func(o manifest.Object) bool { return p.Order.IsHook(o) || !outlives(o, p) })
	hooks := slices.DeleteFunc(slices.Clone(ran), func(o manifest.Object) bool { return !p.Order.IsHook(o) || p.Order.DeletedOnSuccess(o) })
	return slices.Concat(w.without(slices.Concat(w.leftovers, kept), ran), hooks)
}

// outlives reports whether an object stays once the release no longer has it.
func outlives(o manifest.Object, p facts.Prediction) bool {
	return !p.Semantics.Prunes && p.Action != result.Uninstall ||
		o.Keep && !p.Semantics.PrunesKept ||
		o.FromCRDs && p.Semantics.CRDs != lifecycle.ManageCRDs
}

// without leaves out the objects that are among the others.
func (w *walk) without(objects, others manifest.Manifest) manifest.Manifest {
	known := make(map[manifest.Identity]bool, len(others))
	for _, other := range others {
		known[w.kinds.Identity(other, w.namespace)] = true
	}
	return slices.DeleteFunc(slices.Clone(objects), func(o manifest.Object) bool { return known[w.kinds.Identity(o, w.namespace)] })
}

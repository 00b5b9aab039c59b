package run

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/seatrial/seatrial/harness/internal/engine/registry"
	"github.com/seatrial/seatrial/harness/internal/kube"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
)

// checkDependents refuses a step in which the engine would delete a namespace or a CRD of the chart, and with it an object that may not be the run's.
func (r *Run) checkDependents(ctx context.Context, index int) error {
	for _, object := range r.current {
		if !r.mayDelete(index, object) {
			continue
		}
		var held []kube.Entry
		var err error
		switch object.Ref.Kind() {
		case "Namespace":
			held, err = r.Cluster.Client.ListAll(ctx, object.Ref.Name())
		case "CustomResourceDefinition":
			held, err = r.Cluster.Client.ResourcesOf(ctx, object.Ref.Name())
		}
		if err != nil && !errors.Is(err, kube.ErrPartial) {
			return err
		}
		if len(held) == 0 {
			continue
		}
		p := newProver(r.inventory, r.Cluster.Client)
		if err := p.catchUp(ctx); err != nil {
			return err
		}
		if at := slices.IndexFunc(held, func(entry kube.Entry) bool { return p.originOf(ctx, entry) == unproved }); at >= 0 {
			const text = "the %s would delete %s, and with it %s: nothing proves that the run made that"
			return fmt.Errorf(text, r.Script.Steps[index].Action, object.Ref, describe(held[at], ""))
		}
	}
	return nil
}

// mayDelete reports whether a step takes an object of the standing release away.
func (r *Run) mayDelete(index int, object manifest.Object) bool {
	step, next := r.Script.Steps[index], r.prerendered[index]
	helmKeeps := object.Keep && registry.Semantics(step.EngineOr(r.EngineID)).StoresRelease
	switch {
	case r.removed, !step.Action.ByEngine(), helmKeeps:
		return false
	case step.Action == result.Uninstall:
		return !object.FromCRDs || r.deletesCRDs()
	}
	_, stays := next.Find(object.Ref)
	return next != nil && !stays && !object.FromCRDs
}

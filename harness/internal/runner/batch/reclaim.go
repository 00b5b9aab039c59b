package batch

import (
	"context"
	"errors"

	"github.com/seatrial/seatrial/harness/internal/engine/registry"
	"github.com/seatrial/seatrial/harness/internal/env/admission"
	"github.com/seatrial/seatrial/harness/internal/lease"
)

// reclaim cleans up after the runs of processes that were killed, or could not.
func (b *Batch) reclaim(ctx context.Context) error {
	if b.cluster.Leases == "" {
		return nil
	}
	b.leases = &lease.Directory[reservation]{Dir: b.cluster.Leases}
	return b.leases.Reclaim(func(left reservation) error {
		if left.Inventory.ID == "" {
			return nil // it had written nothing
		}
		left.Inventory.Tell = func(text string) { b.Progress.Say(left.Inventory.ID + ": " + text) }
		err := b.Progress.Reporter().Do("clean up after "+left.Inventory.ID, func() error {
			ctx, cancel := context.WithTimeout(ctx, goneLimit)
			defer cancel()
			var errs []error
			for _, definition := range registry.Definitions() {
				if definition.Forget != nil {
					errs = append(errs, definition.Forget(ctx, b.cluster.Client, left.Inventory.ID))
				}
			}
			return errors.Join(append(errs, left.Inventory.Clear(ctx, b.cluster.Client), admission.Uncover(ctx, b.cluster.Client, left.Inventory.ID))...)
		})
		// What cannot be removed now never will be, and need not keep other runs from working.
		if err != nil && ctx.Err() == nil {
			b.Progress.Say(err.Error() + "; seatrial cluster down removes it")
		}
		return ctx.Err()
	})
}

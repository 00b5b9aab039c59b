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
	if b.site.Kind == nil {
		return nil
	}
	b.ledger = &lease.Ledger[ticket]{Dir: b.site.Kind.Folder("runs")}
	return b.ledger.Reclaim(func(left ticket) error {
		if left.Remains.ID == "" {
			return nil // it had written nothing
		}
		err := b.on.Progress.Reporter().Do("clean up after "+left.Remains.ID, func() error {
			ctx, cancel := context.WithTimeout(ctx, goneLimit)
			defer cancel()
			var errs []error
			for _, definition := range registry.Definitions() {
				if definition.Forget != nil {
					errs = append(errs, definition.Forget(ctx, b.site.Client, left.Remains.ID))
				}
			}
			return errors.Join(append(errs, left.Remains.Clear(ctx, b.site.Client), admission.Uncover(ctx, b.site.Client, left.Remains.ID))...)
		})
		// What cannot be removed now never will be, and need not keep other runs from working.
		if err != nil && ctx.Err() == nil {
			b.on.Progress.Say(err.Error() + "; seatrial cluster down removes it")
		}
		return ctx.Err()
	})
}

package source

import (
	"context"

	"github.com/seatrial/seatrial/harness/internal/input/gitrepo"
)

// Clone is gitrepo.Clone, within what the loader may reach.
func (l *Loader) Clone(ctx context.Context, address, revision, into string) error {
	if l.options.Offline {
		return gitrepo.CloneOffline(ctx, address, revision, into)
	}
	return gitrepo.Clone(ctx, address, revision, into)
}

// Package diagnose explains releases that are in somebody's cluster: it gives their evidence to the analysis that judges a run.
package diagnose

import (
	"context"

	"k8s.io/client-go/rest"

	"github.com/seatrial/seatrial/harness/internal/engine/live"
)

type (
	// Request says which releases to read.
	Request = live.Request
	// Limits say how long a wait may last before it counts as stuck.
	Limits = live.Limits
)

// Snapshot may hold Secrets' values: only its Report and what Save gives may leave the process.
type Snapshot struct{ *live.Snapshot }

// Read takes a snapshot as live.Read does.
func Read(ctx context.Context, config *rest.Config, request Request) (*Snapshot, error) {
	read, err := live.Read(ctx, config, request)
	if err != nil {
		return nil, err
	}
	return &Snapshot{read}, nil
}

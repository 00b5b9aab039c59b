package batch

import (
	"context"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/env"
	"github.com/seatrial/seatrial/harness/internal/env/admission"
)

// Environment is what a batch needs of env.Environment, which says what each method does.
type Environment interface {
	Cluster(ctx context.Context, keep bool) (*env.Cluster, error)
	IsExisting() bool
	IsTemporary() bool
	Keep()
	RoomForClusters(ctx context.Context, c *env.Cluster) int
	Close(ctx context.Context) error

	Serving(ctx context.Context, id engine.ID) (served engine.ID, note string)
	Build(ctx context.Context, id engine.ID) (engine.Constructor, error)
	Engine(ctx context.Context, c *env.Cluster, id engine.ID) (engine.Engine, error)
	Admission(ctx context.Context, c *env.Cluster) (*admission.Webhook, error)

	Provide(ctx context.Context, c *env.Cluster, named []string) error
	Pull(ctx context.Context, c *env.Cluster, named []string, withCredentials bool) (map[string]error, error)
	RequireOwn(ctx context.Context, c *env.Cluster, ref string) error
	Held(ctx context.Context, c *env.Cluster) (func(ref string) bool, error)
}

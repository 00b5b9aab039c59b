package env

import (
	"context"

	"github.com/seatrial/seatrial/harness/internal/engine"
)

func (e *Environment) buildHelm(ctx context.Context, definition engine.Definition, id engine.ID) (engine.Constructor, error) {
	return definition.Build(ctx, engine.Sources{Version: id.Tag()})
}

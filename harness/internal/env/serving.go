package env

import (
	"context"
	"fmt"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/engine/registry"
)

// Serving gives id with the release of its controller that runs will meet, and a note for the report if that is a fallback.
// It gets no image, and starts no cluster. If it cannot tell, id stays as it is, and the run meets the cause.
func (e *Environment) Serving(ctx context.Context, id engine.ID) (served engine.ID, note string) {
	definition, err := registry.Find(id)
	if err != nil || definition.Controller == nil {
		return id, ""
	}
	release, note, err := e.findServing(ctx, definition, id)
	if err != nil {
		return id, ""
	}
	id.Served = strings.TrimPrefix(release, "v")
	return id, note
}

// findServing gives a note only for a fallback.
func (e *Environment) findServing(ctx context.Context, definition engine.Definition, id engine.ID) (release, note string, err error) {
	if e.IsExisting() {
		c, err := e.Cluster(ctx, false)
		if err != nil {
			return "", "", err
		}
		adopted, err := e.adopt(ctx, c, id)
		if err != nil {
			return "", "", err
		}
		if adopted != nil {
			return adopted.Traits().Version, "", nil
		}
	}
	given := e.buildsOf(definition)
	wanted := given.sources(id.Version).Version
	// The nodes of the user's cluster pull for themselves.
	if isChosen := id.Version+given.asked != "" || len(given.binaries) > 0; isChosen || given.fallback == "" || e.IsExisting() {
		return wanted, "", nil
	}
	if needed, err := e.images.NeedsFallbackArgoCD(ctx); err != nil || !needed {
		return wanted, "", err
	}
	const text = "%[1]s is %[2]s here, which upstream no longer maintains: " +
		"%[3]s can be neither pulled nor built, and no --%[1]s-binary was given"
	return given.fallback, fmt.Sprintf(text, id.Family, given.fallback, given.tested), nil
}

package batch

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules/pods"
	"github.com/seatrial/seatrial/harness/internal/env/images"
	"github.com/seatrial/seatrial/harness/internal/input/trial"
)

// pull gets every image before any engine's clock starts. One that does not exist is the chart's fault, and
// ends only its own runs. Any other refusal is the surroundings', and is told together with all the rest.
func (b *Batch) pull(ctx context.Context, named []string) error {
	missing, err := b.Env.Pull(ctx, b.cluster, named, b.Credentials)
	if err != nil {
		return err
	}
	var lines []string
	var surroundings bool
	for _, ref := range slices.Sorted(maps.Keys(missing)) {
		lines = append(lines, fmt.Sprintf("  %s: %v", ref, missing[ref]))
		surroundings = surroundings || !errors.Is(missing[ref], images.ErrNoSuchImage)
	}
	if surroundings {
		return fmt.Errorf("these images cannot be had:\n%s\n--load-image puts a local image in the cluster, and --stand-in needs none", strings.Join(lines, "\n"))
	}
	for _, j := range b.viable() {
		// The upgrade may be what corrects an image of the earlier chart.
		needed := slices.DeleteFunc(slices.Collect(maps.Keys(missing)), j.run.OnlyEarlierNeeds)
		if finding, lacks := pods.AbsentImages(j.run.Pods(), needed); lacks {
			j.Refusal = &trial.Refusal{Finding: finding}
			j.failure = j.Obstacle()
		}
	}
	return nil
}

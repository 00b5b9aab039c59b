package cluster

import (
	"cmp"
	"context"
	"fmt"

	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"

	"github.com/seatrial/seatrial/harness/internal/cache"
	"github.com/seatrial/seatrial/harness/internal/command"
	"github.com/seatrial/seatrial/harness/internal/env/images"
	"github.com/seatrial/seatrial/harness/internal/env/nodes"
	"github.com/seatrial/seatrial/harness/internal/memo"
)

// Actor runs the program of the actor's image on the nodes themselves. It copies that there when it is first needed.
func (c *Cluster) Actor(image images.Image) nodes.Actor {
	// Other builds of seatrial may share the cluster.
	program := "/usr/local/bin/seatrial-actor-" + cache.Key(image.ID)
	var copied memo.OnceEach[struct{}]
	return func(ctx context.Context, node, role string) (command.Command, error) {
		node = cmp.Or(node, c.node())
		_, err := copied.Do(ctx, node, func() (struct{}, error) { return struct{}{}, c.copyActor(ctx, image, node, program) })
		if err != nil {
			return command.Command{}, fmt.Errorf("copy the actor to %s: %w", node, err)
		}
		return c.record.Runtime.Command("exec", "--interactive", node, program, role), nil
	}
}

func (c *Cluster) copyActor(ctx context.Context, image images.Image, node, program string) error {
	if c.record.Runtime.Shell(node, `test -x "$1"`, program).Run(ctx) == nil {
		return nil
	}
	stored, err := tarball.ImageFromPath(image.Archive, nil)
	if err != nil {
		return err
	}
	files := mutate.Extract(stored)
	defer files.Close()
	unpack := c.record.Runtime.Shell(node, `tar --extract --to-stdout actor >"$1.$$"; chmod +x "$1.$$"; mv "$1.$$" "$1"`, program)
	unpack.Stdin = files
	return unpack.Run(ctx)
}

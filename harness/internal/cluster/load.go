package cluster

import (
	"context"
	"fmt"
	"io"
	"os"

	"github.com/seatrial/seatrial/harness/internal/images"
)

// Load puts an image on the node, unless the node has that very content under that name.
func (c *Cluster) Load(ctx context.Context, image images.Image) error {
	ref, err := images.FullName(image.Ref)
	if err != nil {
		return err
	}
	if id, err := c.imageID(ctx, ref); err == nil && id == image.ID {
		return nil
	}
	err = c.progress.Do("load "+image.Ref, func() error {
		archive, err := os.Open(image.Archive)
		if err != nil {
			return err
		}
		defer func() { _ = archive.Close() }()
		if err := c.importImages(ctx, archive); err != nil {
			return err
		}
		id, err := c.imageID(ctx, ref)
		if err == nil && id != image.ID {
			return fmt.Errorf("the node has %q under that name, not %s", id, image.ID)
		}
		return err
	})
	if err != nil {
		return fmt.Errorf("load %s: %w", image.Ref, err)
	}
	return nil
}

// imageID is the ID of the node's image of that name, or "" if it has none.
func (c *Cluster) imageID(ctx context.Context, ref string) (string, error) {
	return c.onNode(`
		ctr --namespace k8s.io images list "name==\"$1\"" | tail -n +2 | while read -r _ _ manifest _; do
			ctr --namespace k8s.io content get "$manifest" | jq --raw-output .config.digest
		done`, ref).Output(ctx)
}

func (c *Cluster) importImages(ctx context.Context, archive io.Reader) error {
	load := c.onNode(`
		snapshotter=$(sed -n 's/^ *snapshotter = .\([a-z-]\+\).$/\1/p' /etc/containerd/config.toml | head -n 1)
		ctr --namespace k8s.io images import --snapshotter "${snapshotter:-overlayfs}" -`)
	load.Stdin = archive
	return load.Run(ctx)
}

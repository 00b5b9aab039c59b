package cluster

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/cache"
	"github.com/seatrial/seatrial/harness/internal/env/images"
)

// Load puts an image on each node, unless it has that very content under that name.
func (c *Cluster) Load(ctx context.Context, image images.Image) error {
	ref, err := images.NodeName(image.Ref)
	if err != nil {
		return err
	}
	holds := func(node string) error {
		id, err := c.imageID(ctx, node, ref)
		if err == nil && id != image.ID {
			return fmt.Errorf("the node has %q under that name, not %s", id, image.ID)
		}
		return err
	}
	// Two imports of one image at once would fail each other.
	unlock, err := c.home.Lock(ctx, cache.Key(ref))
	if err != nil {
		return err
	}
	defer unlock()
	if c.eachNode(holds) == nil {
		return nil
	}
	err = c.progress.Do("load "+image.Ref, func() error {
		if err := c.importFile(ctx, image.Archive); err != nil {
			return err
		}
		return c.eachNode(holds)
	})
	if err != nil {
		return fmt.Errorf("load %s: %w", image.Ref, err)
	}
	return nil
}

// Alias gives a loaded image another name. Both are spelled as the nodes list them.
func (c *Cluster) Alias(ctx context.Context, loaded, other string) error {
	if loaded == other {
		return nil
	}
	return c.onEveryNode(ctx, "", `ctr --namespace k8s.io images tag --force "$1" "$2"`, loaded, other)
}

// Images lists the names of those that the first node has. What seatrial loads, every node has.
func (c *Cluster) Images(ctx context.Context) ([]string, error) {
	names, err := c.onNode(`ctr --namespace k8s.io images list --quiet`).Output(ctx)
	return strings.Fields(names), err
}

// imageID is the ID of a node's image of that name, or "" if it has none.
func (c *Cluster) imageID(ctx context.Context, node, ref string) (string, error) {
	return c.record.Runtime.Shell(node, `
		ctr --namespace k8s.io images list "name==\"$1\"" | tail -n +2 | while read -r _ _ manifest _; do
			ctr --namespace k8s.io content get "$manifest" | jq --raw-output .config.digest
		done`, ref).Output(ctx)
}

func (c *Cluster) importFile(ctx context.Context, path string) error {
	return c.eachNode(func(node string) error {
		archive, err := openArchive(path)
		if err != nil {
			return err
		}
		defer archive.Close()
		return c.importImages(ctx, node, archive)
	})
}

// importImages needs --local on containerd 2, whose transfer service unpacks only for overlayfs.
func (c *Cluster) importImages(ctx context.Context, node string, archive io.Reader) error {
	load := c.record.Runtime.Shell(node, `
		snapshotter=$(sed -n 's/^ *snapshotter = .\([a-z-]\+\).$/\1/p' /etc/containerd/config.toml | head -n 1)
		ctr --namespace k8s.io images import --local --snapshotter "${snapshotter:-overlayfs}" -`)
	load.Stdin = archive
	return load.Run(ctx)
}

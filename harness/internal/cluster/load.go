package cluster

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/seatrial/seatrial/harness/internal/images"
)

// registerTimeout is how long containerd may take to show an imported image to the kubelet.
const registerTimeout = 30 * time.Second

// Load puts an image on the node, unless the node has that very content under that name.
func (c *Cluster) Load(ctx context.Context, image images.Image) error {
	ref, err := images.FullName(image.Ref)
	if err != nil {
		return err
	}
	present := func(ctx context.Context) error { return c.checkImage(ctx, ref, image.ID) }
	if present(ctx) == nil {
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
		return await(ctx, registerTimeout, present)
	})
	if err != nil {
		return fmt.Errorf("load %s: %w", image.Ref, err)
	}
	return nil
}

// checkImage relies on containerd's listing each image that the kubelet can see under its ID as well.
func (c *Cluster) checkImage(ctx context.Context, ref, id string) error {
	table, err := c.onNode(`ctr --namespace k8s.io images list "name==\"$1\"" "name==\"$2\""`, ref, id).Output(ctx)
	if err != nil {
		return err
	}
	manifests := map[string]string{}
	for line := range strings.Lines(table) {
		if columns := strings.Fields(line); len(columns) > 2 {
			manifests[columns[0]] = columns[2]
		}
	}
	if manifests[id] == "" || manifests[id] != manifests[ref] {
		return fmt.Errorf("the node does not have %s as %s", id, ref)
	}
	return nil
}

func (c *Cluster) importImages(ctx context.Context, archive io.Reader) error {
	load := c.onNode(`
		snapshotter=$(sed -n 's/^ *snapshotter = .\([a-z-]\+\).$/\1/p' /etc/containerd/config.toml | head -n 1)
		ctr --namespace k8s.io images import --snapshotter "${snapshotter:-overlayfs}" -`)
	load.Stdin = archive
	return load.Run(ctx)
}

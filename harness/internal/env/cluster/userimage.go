package cluster

import (
	"bufio"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/v1/tarball"

	"github.com/seatrial/seatrial/harness/internal/cache"
	"github.com/seatrial/seatrial/harness/internal/env/images"
)

// LoadUserImage puts on the node the images in an archive (Docker's or OCI's format, gzipped or not),
// or the image of that name in the cluster's container runtime. It asks no registry.
func (c *Cluster) LoadUserImage(ctx context.Context, refOrArchive string) error {
	unlock, err := c.home.Lock(ctx, cache.Key(refOrArchive))
	if err != nil {
		return err
	}
	defer unlock()
	load := c.loadLocalImage
	if info, err := os.Stat(refOrArchive); err == nil && !info.IsDir() {
		load = c.loadArchive
	}
	if err := c.progress.Do("load "+refOrArchive, func() error { return load(ctx, refOrArchive) }); err != nil {
		return fmt.Errorf("load %s: %w", refOrArchive, err)
	}
	return nil
}

func (c *Cluster) loadArchive(ctx context.Context, path string) error {
	open := func() (io.ReadCloser, error) { return openArchive(path) }
	// An archive in OCI's format alone has no such manifest, and is left for containerd to judge.
	if manifest, err := tarball.LoadManifest(open); err == nil &&
		!slices.ContainsFunc(manifest, func(image tarball.Descriptor) bool { return len(image.RepoTags) > 0 }) {
		return errors.New("the archive names no image, so no pod could use it; save the image by its name, not its ID")
	}
	if err := c.importFile(ctx, path); err != nil {
		return fmt.Errorf("the node did not take it as an image archive: %w", err)
	}
	return nil
}

func openArchive(path string) (io.ReadCloser, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	buffered := bufio.NewReader(file)
	var content io.Reader = buffered
	if magic, _ := buffered.Peek(2); string(magic) == "\x1f\x8b" {
		if content, err = gzip.NewReader(buffered); err != nil {
			return nil, errors.Join(err, file.Close())
		}
	}
	return struct {
		io.Reader
		io.Closer
	}{content, file}, nil
}

func (c *Cluster) loadLocalImage(ctx context.Context, ref string) error {
	runtime := c.record.Runtime
	if !runtime.HasImage(ctx, ref) {
		return fmt.Errorf("it is neither a file nor an image that %s has", runtime)
	}
	wanted, err := images.NodeName(ref)
	if err != nil {
		return err
	}
	names, err := runtime.Command("image", "inspect", "--format", "{{range .RepoTags}}{{.}} {{end}}", ref).Output(ctx)
	if err != nil {
		return err
	}
	stored, err := storedName(ref, strings.Fields(names))
	if err != nil {
		return err
	}

	if err := c.eachNode(func(node string) error { return c.copyImage(ctx, node, stored) }); err != nil {
		return err
	}
	return c.Alias(ctx, stored, wanted)
}

func (c *Cluster) copyImage(ctx context.Context, node, stored string) error {
	saved, archive := io.Pipe()
	saving := make(chan error, 1)
	go func() {
		save := c.record.Runtime.Command("save", stored)
		save.Stdout = archive
		saving <- errors.Join(save.Run(ctx), archive.Close())
	}()
	importErr := c.importImages(ctx, node, saved)
	if importErr == nil {
		// containerd need not read an archive's padding.
		_, importErr = io.Copy(io.Discard, saved)
	}
	return errors.Join(importErr, saved.Close(), <-saving)
}

// storedName is the full name under which the runtime keeps ref. Podman keeps "app:dev"
// as "localhost/app:dev", while a pod that names "app:dev" means "docker.io/library/app:dev".
func storedName(ref string, names []string) (string, error) {
	for _, local := range []string{"localhost/" + ref, "localhost/" + ref + ":latest"} {
		if slices.Contains(names, local) {
			return local, nil
		}
	}
	wanted, err := images.NodeName(ref)
	for _, candidate := range names {
		if full, _ := images.NodeName(candidate); full == wanted {
			return wanted, err
		}
	}
	return "", fmt.Errorf("give the image by one of its names %q, as a pod would", names)
}

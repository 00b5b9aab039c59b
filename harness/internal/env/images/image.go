package images

import (
	"context"
	"encoding/json"
	"fmt"
	"path"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"

	"github.com/seatrial/seatrial/harness/internal/cache"
	"github.com/seatrial/seatrial/harness/internal/engine"
)

const (
	// localRegistry starts the name of each image that is made here. No such registry exists.
	localRegistry = "seatrial.local/"
	// revision is an input of every cached image. Raise it when the code that assembles one changes.
	revision   = "1"
	searchPath = "PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
)

// Image is an image in the cache.
type Image = engine.Image

// A recipe says how to make an image. Its ref and inputs together are its key in the cache.
type recipe struct {
	ref    string
	task   string
	inputs []string
	// build may keep files in scratch until the image has been written.
	build func(scratch string) (v1.Image, error)
}

// file is the name of its entry in the cache.
func (r recipe) file() string {
	program, _, _ := strings.Cut(path.Base(r.ref), ":")
	return program + "-" + cache.Key(append([]string{revision, runtime.GOARCH, r.ref}, r.inputs...)...) + ".tar"
}

func (s *Store) image(ctx context.Context, r recipe) (Image, error) {
	tag, err := name.NewTag(r.ref)
	if err != nil {
		return Image{}, fmt.Errorf("%q is no image name: %w", r.ref, err)
	}
	archive, err := s.cache.File(ctx, r.file(), func(out string) error {
		return s.progress.Do(r.task, func() error {
			image, err := r.build(filepath.Dir(out))
			if err != nil {
				return err
			}
			return tarball.WriteToFile(out, tag, image)
		})
	})
	if err != nil {
		return Image{}, fmt.Errorf("%s: %w", r.task, err)
	}
	config, err := configOf(archive)
	return Image{Ref: r.ref, ID: digestOf(config), Archive: archive}, err
}

func configOf(archive string) (config []byte, err error) {
	image, err := tarball.ImageFromPath(archive, nil)
	if err == nil {
		config, err = image.RawConfigFile()
	}
	if err != nil {
		return nil, fmt.Errorf("the cached image %s is damaged; delete it: %w", archive, err)
	}
	return config, nil
}

func labelsOf(image Image) (map[string]string, error) {
	raw, err := configOf(image.Archive)
	if err != nil {
		return nil, err
	}
	var config v1.ConfigFile
	err = json.Unmarshal(raw, &config)
	return config.Config.Labels, err
}

// assemble makes an image of one layer, which fill writes.
func assemble(ctx context.Context, scratch string, config v1.Config, fill func(*layer)) (v1.Image, error) {
	config.Env = append(config.Env, searchPath)
	base, err := mutate.ConfigFile(empty.Image, &v1.ConfigFile{
		OS:           "linux",
		Architecture: runtime.GOARCH,
		RootFS:       v1.RootFS{Type: "layers"},
		Config:       config,
	})
	if err != nil {
		return nil, err
	}
	return extend(ctx, scratch, base, func(l *layer) {
		fill(l)
		l.dir("tmp", 0o1777, 0)
	})
}

// extend puts one more layer, which fill writes, on base.
func extend(ctx context.Context, scratch string, base v1.Image, fill func(*layer)) (v1.Image, error) {
	top, err := writeLayer(ctx, scratch, fill)
	if err != nil {
		return nil, err
	}
	return mutate.AppendLayers(base, top)
}

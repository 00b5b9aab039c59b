package images

import (
	"context"
	"fmt"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"

	"github.com/seatrial/seatrial/harness/internal/cache"
)

// PushActor sends the actor to a repository, with a build for each architecture under one name. The result has no Archive.
func (s *Store) PushActor(ctx context.Context, repository string, architectures ...string) (Image, error) {
	target, err := name.NewRepository(repository)
	if err != nil {
		return Image{}, fmt.Errorf("%q is no repository: %w", repository, err)
	}
	index := mutate.IndexMediaType(empty.Index, types.DockerManifestList)
	for _, arch := range architectures {
		actor, err := s.actor(ctx, arch)
		if err != nil {
			return Image{}, err
		}
		content, err := tarball.ImageFromPath(actor.Archive, nil)
		if err != nil {
			return Image{}, err
		}
		index = mutate.AppendManifests(index, mutate.IndexAddendum{Add: content, Descriptor: v1.Descriptor{Platform: &v1.Platform{OS: "linux", Architecture: arch}}})
	}
	digest, err := index.Digest()
	if err != nil {
		return Image{}, err
	}
	tag := target.Tag(cache.Key(digest.String()))
	return Image{Ref: tag.Name(), ID: digest.String()}, s.progress.Do("push "+tag.Name(), func() error { return remote.WriteIndex(tag, index, s.remoteOptions(ctx)...) })
}

package images

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"runtime"
	"slices"
	"time"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"

	"github.com/seatrial/seatrial/harness/internal/cache"
)

const probeTimeout = 5 * time.Second

// Offline tells whether images are assembled rather than pulled. The node image's registry decides
// that, once: if it does not answer, no other is asked. The only error is ctx's.
func (s *Store) Offline(ctx context.Context) (bool, error) {
	s.probing.Lock()
	defer s.probing.Unlock()
	if s.probed {
		return s.offline, nil
	}
	refusal := s.probe(ctx)
	if ctx.Err() != nil {
		return false, ctx.Err()
	}
	s.probed, s.offline = true, refusal != nil
	if s.offline {
		// Not a failure, but the user should learn why the slower way is taken.
		_ = s.progress.Do(fmt.Sprintf("go offline, as no registry answers (%v)", refusal), func() error { return nil })
	}
	return s.offline, nil
}

func (s *Store) probe(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	source, err := s.locate(upstreamNode(kubernetesReleases()[DefaultKubernetes]))
	if err != nil {
		return err
	}
	anonymous := remote.WithAuthFromKeychain(authn.NewMultiKeychain())
	_, err = remote.Head(source, append(s.remoteOptions(ctx), anonymous, remote.WithRetryBackoff(remote.Backoff{Steps: 1}))...)
	// These are a registry's own answers, and a pull can say what to do of each. A proxy that blocks the way gives others.
	ofARegistry := []int{http.StatusNotFound, http.StatusUnauthorized, http.StatusTooManyRequests}
	if answer, ok := errors.AsType[*transport.Error](err); ok && slices.Contains(ofARegistry, answer.StatusCode) {
		return nil
	}
	return err
}

// optionalLogin pulls as nobody where a credential helper fails, since seatrial's own images are public.
type optionalLogin struct{}

func (optionalLogin) Resolve(registry authn.Resource) (authn.Authenticator, error) {
	if login, err := authn.DefaultKeychain.Resolve(registry); err == nil {
		return login, nil
	}
	return authn.Anonymous, nil
}

// pull caches the upstream image under the name ref.
func (s *Store) pull(ctx context.Context, upstream, ref string) (Image, error) {
	source, err := s.locate(upstream)
	if err != nil {
		return Image{}, err
	}
	return s.image(ctx, recipe{
		ref:    ref,
		task:   "pull " + upstream,
		inputs: []string{source.Name()},
		build: func(string) (v1.Image, error) {
			return remote.Image(source, append(s.remoteOptions(ctx), remote.WithAuthFromKeychain(optionalLogin{}))...)
		},
	})
}

// sourceKey tells apart the copies of an upstream image that came through different mirrors.
func (s *Store) sourceKey(upstream string) (string, error) {
	source, err := s.locate(upstream)
	return cache.Key(source.Name()), err
}

func (s *Store) locate(upstream string) (name.Tag, error) {
	tag, err := name.NewTag(upstream)
	if err != nil {
		return name.Tag{}, fmt.Errorf("%q is no image name: %w", upstream, err)
	}
	return s.source(tag)
}

func (s *Store) remoteOptions(ctx context.Context) []remote.Option {
	return []remote.Option{
		remote.WithContext(ctx),
		remote.WithTransport(s.transport),
		remote.WithAuthFromKeychain(authn.DefaultKeychain),
		remote.WithPlatform(v1.Platform{OS: "linux", Architecture: runtime.GOARCH}),
	}
}

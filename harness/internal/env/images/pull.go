package images

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"
)

const (
	probeTimeout = 5 * time.Second
	// lookTimeout bounds the question whether a registry has an image.
	lookTimeout = 15 * time.Second
)

// Offline tells whether images are assembled rather than pulled. The node image's registry decides
// that, once: if it does not answer, no other is asked. The only error is ctx's.
func (s *Store) Offline(ctx context.Context) (bool, error) {
	return s.offline.Do(ctx, func() (bool, error) {
		if s.assemblesAll {
			return true, nil
		}
		refusal := s.probe(ctx)
		if refusal == nil || ctx.Err() != nil {
			return false, ctx.Err()
		}
		// Not a failure, but the user should learn why the slower way is taken.
		_ = s.progress.Do(fmt.Sprintf("go offline, as no registry answers (%v)", refusal), func() error { return nil })
		return true, nil
	})
}

func (s *Store) probe(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	source, err := s.locate(kubernetesReleases()[DefaultKubernetes].image())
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

// pullOr caches the upstream image under the name ref. Offline, it calls assemble instead, unless the user did not ask for that
// and the cache has the image from an earlier pull.
func (s *Store) pullOr(ctx context.Context, upstream, ref string, assemble func() (Image, error)) (Image, error) {
	offline, err := s.Offline(ctx)
	if err != nil {
		return Image{}, err
	}
	source, err := s.locate(upstream)
	if err != nil {
		return Image{}, err
	}
	tag, digest, _ := strings.Cut(upstream, "@")
	pull := pullRecipe(tag, ref, source)
	if offline && (s.assemblesAll || !s.cache.Has(pull.file())) {
		return assemble()
	}
	pull.build = func(string) (v1.Image, error) { return s.fetch(ctx, source, digest) }
	image, err := s.image(ctx, pull)
	if err != nil && ctx.Err() == nil {
		wanted, _ := name.NewTag(tag)
		err = fmt.Errorf("%w: %w; --registry-mirror %s=URL takes it from elsewhere", ErrPull, err, registryHost(wanted.Registry))
	}
	return image, err
}

func pullRecipe(upstream, ref string, source name.Tag) recipe {
	return recipe{ref: ref, task: "pull " + upstream, inputs: []string{source.Name()}}
}

// canPull reports whether pullOr would give the upstream image of that tag, from the cache or from its registry.
func (s *Store) canPull(ctx context.Context, upstream string) bool {
	source, err := s.locate(upstream)
	if err != nil || s.assemblesAll {
		return false
	}
	if s.cache.Has(pullRecipe(upstream, upstream, source).file()) {
		return true
	}
	if offline, err := s.Offline(ctx); err != nil || offline {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, lookTimeout)
	defer cancel()
	_, err = remote.Head(source, append(s.remoteOptions(ctx), remote.WithAuthFromKeychain(optionalLogin{}))...)
	return err == nil
}

// fetch asks for the digest, if there is one. A mirror that lacks it is trusted with the tag: a copy of one platform's image has another digest.
func (s *Store) fetch(ctx context.Context, source name.Tag, digest string) (v1.Image, error) {
	options := append(s.remoteOptions(ctx), remote.WithAuthFromKeychain(optionalLogin{}))
	if digest == "" {
		return remote.Image(source, options...)
	}
	image, err := remote.Image(source.Context().Digest(digest), options...)
	isMirror := slices.ContainsFunc(s.mirrors, func(m Mirror) bool { return m.URL.Host == source.RegistryStr() })
	if answer, ok := errors.AsType[*transport.Error](err); ok && isMirror && answer.StatusCode == http.StatusNotFound {
		return remote.Image(source, options...)
	}
	return image, err
}

// locate leaves out upstream's digest, if it has one.
func (s *Store) locate(upstream string) (name.Tag, error) {
	tagged, _, _ := strings.Cut(upstream, "@")
	tag, err := name.NewTag(tagged)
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

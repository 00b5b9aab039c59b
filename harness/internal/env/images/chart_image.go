package images

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"runtime"
	"strings"

	"github.com/distribution/reference"
	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"
)

// ErrNoSuchImage means that a name is no image's, or that its registry answered and does not have it.
var ErrNoSuchImage = errors.New("there is no such image")

// NodeName spells an image's name as a node lists it: "redis" is "docker.io/library/redis:latest". A digest outranks a tag.
func NodeName(ref string) (string, error) {
	named, err := reference.ParseDockerRef(ref)
	if err != nil {
		return "", fmt.Errorf("%q is no image name: %w", ref, err)
	}
	return named.String(), nil
}

// IsOwn reports whether an image is one that seatrial makes, and no registry has.
func IsOwn(ref string) bool { return strings.HasPrefix(ref, localRegistry) }

// Pulling says how a chart's images may be had.
type Pulling struct {
	// Credentials lets a pull use the user's.
	Credentials bool
	// Emulates, if set, reports whether the nodes run programs of another architecture than their own.
	Emulates func(architecture string) bool
}

func (p Pulling) runs(architecture string) bool {
	return architecture == runtime.GOARCH || p.Emulates != nil && p.Emulates(architecture)
}

// ChartImage pulls an image that a chart names, unless the cache has what that name now stands for.
// One that is named by digest gets a tag of our own, since an archive cannot hold a digest's name.
func (s *Store) ChartImage(ctx context.Context, ref string, how Pulling) (Image, error) {
	wanted, err := name.ParseReference(ref)
	if err != nil {
		return Image{}, fmt.Errorf("%w: it is no valid name", ErrNoSuchImage)
	}
	tag := wanted.Context().Tag(strings.ReplaceAll(wanted.Identifier(), ":", "-"))
	mirrored, err := s.source(tag)
	if err != nil {
		return Image{}, err
	}
	if offline, err := s.Offline(ctx); err != nil || offline && mirrored.Context() == tag.Context() {
		return Image{}, cmp.Or(err, errors.New("seatrial is offline, and its registry has no --registry-mirror"))
	}
	var source name.Reference = mirrored
	if _, byDigest := wanted.(name.Digest); byDigest {
		source = mirrored.Context().Digest(wanted.Identifier())
	}
	options := s.remoteOptions(ctx)
	if !how.Credentials {
		options = append(options, remote.WithAuthFromKeychain(authn.NewMultiKeychain()))
	}
	image, err := how.fetch(source, options)
	var config *v1.ConfigFile
	if err == nil {
		config, err = image.ConfigFile()
	}
	if err != nil {
		return Image{}, explainPull(err, how.Credentials)
	}
	if !how.runs(config.Architecture) {
		return Image{}, fmt.Errorf("it is built for %s, and the node is %s and cannot emulate that", config.Architecture, runtime.GOARCH)
	}
	task := "pull " + ref
	if config.Architecture != runtime.GOARCH {
		task += " for " + config.Architecture + ", which the node emulates"
		// containerd unpacks only what names its own architecture. The kernel goes by each program's header.
		native := config.DeepCopy()
		native.Architecture, native.Variant = runtime.GOARCH, ""
		if image, err = mutate.ConfigFile(image, native); err != nil {
			return Image{}, err
		}
	}
	id, err := image.ConfigName()
	if err != nil {
		return Image{}, err
	}
	local, err := NodeName(tag.Name())
	if err != nil {
		return Image{}, err
	}
	return s.image(ctx, recipe{ref: local, task: task, inputs: []string{id.String()}, build: func(string) (v1.Image, error) { return image, nil }})
}

// fetch takes the node's own build, and if an index has none, one that the node emulates.
func (p Pulling) fetch(source name.Reference, options []remote.Option) (v1.Image, error) {
	found, err := remote.Get(source, options...)
	if err != nil {
		return nil, err
	}
	image, nativeErr := found.Image()
	if nativeErr == nil || !lacksPlatform(nativeErr) {
		return image, nativeErr
	}
	index, err := found.ImageIndex()
	if err != nil {
		return nil, err
	}
	listed, err := index.IndexManifest()
	if err != nil {
		return nil, err
	}
	for _, build := range listed.Manifests {
		if platform := build.Platform; platform != nil && platform.OS == "linux" && p.runs(platform.Architecture) {
			return index.Image(build.Digest)
		}
	}
	return nil, nativeErr
}

func lacksPlatform(err error) bool { return strings.Contains(err.Error(), "no child with platform") }

func explainPull(err error, withCredentials bool) error {
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	answer, answered := errors.AsType[*transport.Error](err)
	switch {
	case untrusted:
		return fmt.Errorf("its registry's certificate is not trusted; --extra-ca adds an authority: %w", err)
	case lacksPlatform(err):
		return fmt.Errorf("it has no build for linux/%s, which the node is, and none that the node can emulate", runtime.GOARCH)
	case !answered:
		return err
	case answer.StatusCode == http.StatusNotFound:
		return ErrNoSuchImage
	case answer.StatusCode == http.StatusTooManyRequests:
		return errors.New("its registry's rate limit is reached; --registry-credentials or --registry-mirror may lift it")
	case !withCredentials && (answer.StatusCode == http.StatusUnauthorized || answer.StatusCode == http.StatusForbidden):
		return errors.New("it is private, or does not exist; --registry-credentials uses those of docker login")
	}
	return err
}

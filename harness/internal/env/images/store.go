// Package images provides the images that a cluster needs, as archives in the user's cache.
//
// They come from their upstream registries where those answer. Elsewhere they are assembled
// from Debian's packages, conda-forge and Go modules.
package images

import (
	"errors"
	"net/http"
	"slices"

	"github.com/seatrial/seatrial/harness/internal/cache"
	"github.com/seatrial/seatrial/harness/internal/memo"
	"github.com/seatrial/seatrial/harness/internal/progress"
)

// The versions that the suites were verified on.
const (
	DefaultKubernetes     = "1.34"
	DefaultArgoCD         = "v3.5.1"
	DefaultHelmController = "v1.6.2"
	// FallbackArgoCD serves where DefaultArgoCD cannot be pulled. Its line is the last that can be built from its Go module.
	FallbackArgoCD = "v3.2.11"
)

// ErrUnavailable means that no upstream image can be had and none can be assembled.
var ErrUnavailable = errors.New("image unavailable")

// ErrPull means that one of seatrial's own images could not be pulled, though a registry answers.
var ErrPull = errors.New("an image cannot be had")

// Options say where images may come from.
type Options struct {
	// Offline asks no registry.
	Offline bool
	// RegistryMirrors are "registry=URL" pairs. A mirrored registry itself is never asked.
	RegistryMirrors []string
	// ExtraCAs are PEM files, trusted beside the system's authorities.
	ExtraCAs []string
	Progress progress.Reporter
}

// Store makes images and caches them by their inputs.
// It is safe for concurrent use, and several processes may share its cache.
type Store struct {
	cache     cache.Dir
	progress  progress.Reporter
	mirrors   []Mirror
	extraCAs  []byte
	transport *http.Transport

	// argoCDReleases is the URL under which each Argo CD release's files are.
	argoCDReleases string

	// assemblesAll is set if the user asked to be offline.
	assemblesAll bool

	offline, needsFallback memo.Once[bool]
}

// NewStore checks the options, and tells all their problems together. It touches no network.
func NewStore(opts Options) (*Store, error) {
	mirrors, mirrorErr := parseMirrors(opts.RegistryMirrors)
	extraCAs, caErr := readCAs(opts.ExtraCAs)
	dir, cacheErr := cache.User("images")
	if err := errors.Join(mirrorErr, caErr, cacheErr); err != nil {
		return nil, err
	}
	return &Store{
		cache:          dir,
		progress:       opts.Progress,
		mirrors:        mirrors,
		extraCAs:       extraCAs,
		transport:      transportTrusting(extraCAs),
		argoCDReleases: "https://raw.githubusercontent.com/argoproj/argo-cd",
		assemblesAll:   opts.Offline,
	}, nil
}

// Mirrors returns the registry mirrors of the options.
func (s *Store) Mirrors() []Mirror { return slices.Clone(s.mirrors) }

// ExtraCAs returns the extra authorities of the options as one PEM bundle, or nil.
func (s *Store) ExtraCAs() []byte { return slices.Clone(s.extraCAs) }

// Transport goes through the user's proxy, and trusts the extra authorities.
func (s *Store) Transport() *http.Transport { return s.transport }

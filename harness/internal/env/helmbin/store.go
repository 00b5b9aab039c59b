// Package helmbin provides releases of the helm command: the user's own, Helm's downloads, or conda-forge's builds.
package helmbin

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/Masterminds/semver/v3"

	"github.com/seatrial/seatrial/harness/internal/cache"
	"github.com/seatrial/seatrial/harness/internal/progress"
)

// Options say where commands may come from.
type Options struct {
	// Binaries are the user's own. Each serves the version that it reports.
	Binaries []string
	// Offline does not ask Helm's own servers.
	Offline   bool
	Transport http.RoundTripper
	Progress  progress.Reporter
}

// Store gets commands and caches them. It is safe for concurrent use, and several processes may share its cache.
type Store struct {
	cache    cache.Dir
	progress progress.Reporter
	given    []string
	// sources are asked in order.
	sources []source

	mu        sync.Mutex
	byVersion map[string]string
}

// source is a place that has releases of Helm. A version has no leading v.
type source interface {
	fmt.Stringer
	// get writes the command at out, and may use out's folder for anything else.
	get(ctx context.Context, version, out string) error
	releases(ctx context.Context, scratch string) ([]string, error)
}

// NewStore checks that the user's binaries exist. It runs none, and touches no network.
func NewStore(options Options) (*Store, error) {
	dir, cacheErr := cache.User("helm")
	given, givenErr := locate(options.Binaries)
	s := &Store{cache: dir, progress: options.Progress, given: given, sources: []source{condaForge{}}}
	if !options.Offline {
		s.sources = slices.Insert(s.sources, 0, source(helmDownloads(options.Transport)))
	}
	return s, errors.Join(cacheErr, givenErr)
}

// entryPrefix has the platform, since a home folder may be shared.
const entryPrefix = "helm-" + runtime.GOOS + "-" + runtime.GOARCH + "-"

// Get gives the path of a release's command.
func (s *Store) Get(ctx context.Context, version string) (string, error) {
	given, err := s.givenVersions(ctx)
	if path, found := given[version]; found || err != nil {
		return path, err
	}
	return s.cache.File(ctx, entryPrefix+version, func(out string) error {
		return s.progress.Do("get Helm "+version, func() error { return s.fetch(ctx, version, out) })
	})
}

func (s *Store) fetch(ctx context.Context, version, out string) error {
	var refusals []string
	for _, from := range s.sources {
		err := from.get(ctx, version, out)
		switch {
		case err == nil:
			_, err = reportedVersion(ctx, out) // so that one which does not run here is not cached
			return err
		case ctx.Err() != nil:
			return ctx.Err()
		case errors.Is(err, errChecksum):
			return err
		}
		refusals = append(refusals, fmt.Sprintf("\n  %s: %v", from, err))
	}
	const remedy = "--helm-binary takes a helm command of your own"
	known, complete, _ := s.list(ctx)
	switch near := strings.Join(nearest(known, version), ", "); {
	case complete && !slices.Contains(known, version):
		return fmt.Errorf("there is no Helm %s to be had here; the nearest releases are %s; %s", version, near, remedy)
	case near != "" && !slices.Contains(known, version):
		return fmt.Errorf("cannot get Helm %s; the nearest releases at hand are %s; %s%s", version, near, remedy, strings.Join(refusals, ""))
	}
	return fmt.Errorf("cannot get Helm %s; %s%s", version, remedy, strings.Join(refusals, ""))
}

// Releases lists the releases of Helm 3 and 4 that Get can give, oldest first. It leaves out release candidates.
// If no source answers, they are the cached ones and the user's own.
func (s *Store) Releases(ctx context.Context) ([]string, error) {
	known, _, err := s.list(ctx)
	return known, err
}

// list is complete if a source has answered.
func (s *Store) list(ctx context.Context) (known []string, complete bool, err error) {
	given, err := s.givenVersions(ctx)
	if err != nil {
		return nil, false, err
	}
	scratch, remove, err := s.cache.Scratch(ctx)
	if err != nil {
		return nil, false, err
	}
	defer remove()
	var refusals error
	for _, from := range s.sources {
		if known, err = from.releases(ctx, scratch); err == nil {
			complete = len(known) > 0
			break
		}
		refusals = errors.Join(refusals, fmt.Errorf("%s: %w", from, err))
	}
	known = slices.AppendSeq(known, maps.Keys(given))
	entries, _ := os.ReadDir(string(s.cache))
	for _, entry := range entries {
		if version, isEntry := strings.CutPrefix(entry.Name(), entryPrefix); isEntry {
			known = append(known, version) // a lock's name is no version
		}
	}
	if known = sorted(known); len(known) == 0 && refusals != nil {
		return nil, false, fmt.Errorf("cannot list the releases of Helm: %w", refusals)
	}
	return known, complete, ctx.Err()
}

// sorted keeps the final releases of Helm 3 and 4, once each.
func sorted(versions []string) []string {
	versions = slices.DeleteFunc(versions, func(text string) bool {
		version, err := semver.StrictNewVersion(text)
		return err != nil || version.Prerelease()+version.Metadata() != "" || version.Major() < 3 || version.Major() > 4
	})
	slices.SortFunc(versions, compare)
	return slices.Compact(versions)
}

func compare(a, b string) int { return semver.MustParse(a).Compare(semver.MustParse(b)) }

// nearest gives the two releases on each side of a version.
func nearest(known []string, version string) []string {
	at, _ := slices.BinarySearchFunc(known, version, compare)
	return known[max(at-2, 0):min(at+2, len(known))]
}

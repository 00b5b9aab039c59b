// Package source gets a chart from wherever Helm can: a folder, an archive, a repository, a registry, or a git revision.
// It reads the user's Helm repositories and credentials, and writes to none of the user's files or folders.
package source

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	helmcli "helm.sh/helm/v3/pkg/cli"
	"helm.sh/helm/v3/pkg/registry"
	"helm.sh/helm/v3/pkg/repo"

	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/internal/input/gitrepo"
	"github.com/seatrial/seatrial/harness/internal/offline"
	"github.com/seatrial/seatrial/harness/internal/progress"
	"github.com/seatrial/seatrial/harness/internal/redact"
)

// Ref names a chart as Helm's command does.
type Ref struct {
	// Revision is one of the git repository that a chart on disk is in.
	Revision string
	// Chart is a folder, an archive, repo/name, an oci:// reference or an archive's URL. With Repo it is a bare name.
	Chart string
	Repo  string
	// Version is a version or a range. It is the latest if empty.
	Version string

	// The rest is for a registry. Tag is a tag or a digest to pull in the place of a Version.
	// TagFilter is a regular expression for the tags that Version chooses among.
	Tag, TagFilter string
	// PlainHTTP speaks to it without TLS.
	PlainHTTP bool
}

// Options say how to reach repositories.
type Options struct {
	// Repositories are URLs by name, beside the user's own.
	Repositories map[string]string
	// PlainHTTP speaks to registries without TLS.
	PlainHTTP bool
	// Transport, if set, takes the place of Helm's, unless a repository has TLS settings of its own.
	Transport *http.Transport
	// Offline refuses every request beyond loopback.
	Offline  bool
	Progress progress.Reporter
}

// Loader gets each remote chart once. It is not safe for concurrent use.
type Loader struct {
	options  Options
	settings *helmcli.EnvSettings
	indexes  map[string]*repo.IndexFile
	fetched  map[Ref]*chart.Chart
}

// NewLoader reads no file yet.
func NewLoader(options Options) *Loader {
	if options.Offline {
		options.Transport = offline.Transport(options.Transport)
	}
	return &Loader{options: options, settings: helmcli.New(), indexes: map[string]*repo.IndexFile{}, fetched: map[Ref]*chart.Chart{}}
}

// Transport is the one that the loader uses in the place of Helm's, if there is one.
func (l *Loader) Transport() *http.Transport { return l.options.Transport }

// Unparsable is the error for a chart that is there and that Helm cannot read.
type Unparsable struct{ Cause error }

func (u *Unparsable) Error() string { return u.Cause.Error() }

// Near is where a path that was written in a folder's file leads.
func Near(folder, written string) string {
	if written = filepath.FromSlash(written); filepath.IsAbs(written) {
		return written
	}
	return filepath.Join(folder, written)
}

// LoadNear takes a path from a folder. It fails with fs.ErrNotExist for a name that is neither on disk nor in a known repository.
func (l *Loader) LoadNear(ctx context.Context, folder string, ref Ref) (*chart.Chart, error) {
	if ref.Revision != "" {
		return l.loadRevision(ctx, Near(folder, ref.Chart), ref.Revision)
	}
	if ref.Repo != "" || strings.Contains(ref.Chart, "://") {
		return l.fetch(ctx, ref)
	}
	if err := gitrepo.CheckLinks(Near(folder, ref.Chart)); err != nil {
		return nil, err
	}
	_, err := os.Stat(Near(folder, ref.Chart))
	if err == nil {
		return l.loadLocal(ctx, Near(folder, ref.Chart), nil)
	}
	if name, inRepository, found := strings.Cut(ref.Chart, "/"); found && !strings.Contains(inRepository, "/") {
		if entry, _ := l.repository("@" + name); entry != nil {
			return l.fetch(ctx, Ref{Chart: inRepository, Repo: "@" + name, Version: ref.Version})
		}
	}
	return nil, err
}

// loadLocal is given the folders that depend on this one, to notice a circle.
func (l *Loader) loadLocal(ctx context.Context, location string, dependents []string) (*chart.Chart, error) {
	whole := gitrepo.Follow(location).Target
	if slices.Contains(dependents, whole) {
		return nil, fmt.Errorf("%s depends on itself", location)
	}
	loaded, err := chart.Load(location, func(dependency chart.Dependency) (*chart.Chart, error) {
		switch where := dependency.Repository; {
		case dependency.IsLocal():
			return l.loadDependency(ctx, location, dependency, append(dependents, whole))
		case registry.IsOCI(where):
			return l.fetch(ctx, Ref{Chart: strings.TrimSuffix(where, "/") + "/" + dependency.Name, Version: dependency.Version})
		default:
			return l.fetch(ctx, Ref{Chart: dependency.Name, Repo: strings.Replace(where, "alias:", "@", 1), Version: dependency.Version})
		}
	})
	_, unreadable := errors.AsType[*fs.PathError](err)
	if _, lacking := errors.AsType[*chart.MissingDependency](err); err != nil && !lacking && !unreadable && !chart.Halts(err) {
		return nil, &Unparsable{err}
	}
	if err != nil {
		return nil, err
	}
	loaded.Confine(chart.Reach{Boundary: gitrepo.BoundaryOf(location), Transport: l.options.Transport})
	return loaded, nil
}

// loadDependency keeps a copy in charts/, as Helm does. One that git ignores is left over from a build: no checkout has it.
func (l *Loader) loadDependency(ctx context.Context, folder string, dependency chart.Dependency, dependents []string) (*chart.Chart, error) {
	where, outside := dependencyFolder(folder, dependency.Repository)
	canRebuild := outside == nil && OnDisk(where)
	if dependency.Vendored != "" && (!canRebuild || !gitrepo.Ignores(ctx, folder, dependency.Vendored)) {
		return nil, nil
	}
	if outside != nil {
		return nil, outside
	}
	return l.loadLocal(ctx, where, dependents)
}

// ErrNoVersion means that a repository or a registry has the chart, and no version of it that fits.
var ErrNoVersion = errors.New("no version")

// OnDisk reports whether a file or a folder is there.
func OnDisk(location string) bool {
	_, err := os.Stat(location)
	return err == nil
}

func (l *Loader) fetch(ctx context.Context, ref Ref) (*chart.Chart, error) {
	if l.fetched[ref] != nil {
		return l.fetched[ref], nil
	}
	download := l.fromRepository
	if registry.IsOCI(ref.Chart) {
		download = l.fromRegistry
	}
	var archive []byte
	err := l.options.Progress.Do("fetch chart "+WithoutPassword(ref.Chart), func() error {
		// Helm's clients take no context.
		done := make(chan error, 1)
		go func() {
			var err error
			archive, err = download(ref)
			done <- err
		}()
		select {
		case err := <-done:
			return err
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	})
	if err != nil {
		return nil, err
	}
	loaded, err := chart.LoadArchive(archive)
	switch {
	case errors.Is(err, chart.ErrTooLarge):
		return nil, err
	case err != nil:
		return nil, &Unparsable{err}
	}
	loaded.Confine(chart.Reach{NoFiles: true, Transport: l.options.Transport})
	l.fetched[ref] = loaded
	return loaded, nil
}

// WithoutPassword is an address that may be shown.
func WithoutPassword(address string) string { return redact.Address(address) }

// Clone is gitrepo.Clone, within what the loader may reach.
func (l *Loader) Clone(ctx context.Context, address, revision, into string) error {
	return gitrepo.Clone(ctx, address, revision, into, l.options.Offline)
}

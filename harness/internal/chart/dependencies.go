package chart

import (
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	helmchart "helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
)

// Dependency is a chart that another needs.
type Dependency struct {
	Name string
	// Version is the locked one if Chart.lock has one that fits, and else the range of Chart.yaml.
	Version    string
	Repository string
}

// IsLocal reports whether the dependency is a folder near the chart.
func (d Dependency) IsLocal() bool { return strings.HasPrefix(d.Repository, "file://") }

// Supplier gets a dependency.
type Supplier func(Dependency) (*Chart, error)

// supply does what helm dependency build does, in memory. It keeps a dependency that is there already and fits,
// unless its source is a folder, which may have changed since.
func supply(loaded *helmchart.Chart, get Supplier) ([]*helmchart.File, error) {
	files := slices.Clone(loaded.Raw)
	supplied := map[Dependency]bool{}
	for _, wanted := range loaded.Metadata.Dependencies {
		dependency := Dependency{Name: wanted.Name, Version: lockedVersion(loaded, wanted), Repository: wanted.Repository}
		fits := slices.ContainsFunc(loaded.Dependencies(), func(c *helmchart.Chart) bool {
			return c.Name() == wanted.Name && (wanted.Version == "" || chartutil.IsCompatibleRange(wanted.Version, c.Metadata.Version))
		})
		if supplied[dependency] || wanted.Repository == "" || fits && !dependency.IsLocal() {
			continue
		}
		got, err := get(dependency)
		if fits && errors.Is(err, fs.ErrNotExist) {
			continue // an unpacked archive, away from the folders that it was built from
		}
		if err != nil {
			return nil, &MissingDependency{dependency, err}
		}
		supplied[dependency] = true
		stale := regexp.MustCompile(`^charts/` + regexp.QuoteMeta(got.Name) + `(/|-v?\d[^/]*\.tgz$)`)
		files = slices.DeleteFunc(files, func(f *helmchart.File) bool { return stale.MatchString(f.Name) && slices.Contains(loaded.Raw, f) })
		files = append(files, &helmchart.File{Name: fmt.Sprintf("charts/%s-%s.tgz", got.Name, got.Version), Data: got.Archive()})
	}
	return files, nil
}

// MissingDependency is the error for a dependency that could not be had.
type MissingDependency struct {
	Dependency
	Cause error
}

func (m *MissingDependency) Error() string { return fmt.Sprintf("dependency %s: %v", m.Name, m.Cause) }

func lockedVersion(loaded *helmchart.Chart, wanted *helmchart.Dependency) string {
	if loaded.Lock != nil {
		for _, locked := range loaded.Lock.Dependencies {
			if locked.Name == wanted.Name && chartutil.IsCompatibleRange(wanted.Version, locked.Version) {
				return locked.Version
			}
		}
	}
	return wanted.Version
}

// checkDependencies does what Helm's command does before it calls the SDK, which would leave them out in silence.
func checkDependencies(loaded *helmchart.Chart) error {
	for _, wanted := range loaded.Metadata.Dependencies {
		if !slices.ContainsFunc(loaded.Dependencies(), func(c *helmchart.Chart) bool { return c.Name() == wanted.Name }) {
			return fmt.Errorf("dependency %q is in Chart.yaml but not in charts/", wanted.Name)
		}
	}
	return nil
}

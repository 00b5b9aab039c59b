package chart

import (
	"fmt"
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
	// Vendored is the file or folder within the chart that holds a copy of it, if there is one.
	Vendored string
}

// IsLocal reports whether the dependency is a folder near the chart.
func (d Dependency) IsLocal() bool { return strings.HasPrefix(d.Repository, "file://") }

// Supplier gets a dependency. It is also asked for a local one that is Vendored, and gives nil to keep that copy.
type Supplier func(Dependency) (*Chart, error)

// supply does what helm dependency build does, in memory, for the dependencies that charts/ lacks.
// Like Helm, it takes a chart of the right name there whatever its version.
func supply(loaded *helmchart.Chart, get Supplier) ([]*helmchart.File, error) {
	files := slices.Clone(loaded.Raw)
	supplied := map[Dependency]bool{}
	for _, wanted := range loaded.Metadata.Dependencies {
		dependency := Dependency{Name: wanted.Name, Version: lockedVersion(loaded, wanted), Repository: wanted.Repository}
		copies := regexp.MustCompile(`^charts/` + regexp.QuoteMeta(wanted.Name) + `(/|-v?\d[^/]*\.tgz$)`)
		isCopy := func(f *helmchart.File) bool { return copies.MatchString(f.Name) && slices.Contains(loaded.Raw, f) }
		if at := slices.IndexFunc(loaded.Raw, isCopy); at >= 0 {
			dependency.Vendored = copies.FindString(loaded.Raw[at].Name)
		}
		isThere := hasSubchart(loaded, wanted.Name)
		if !isThere {
			dependency.Vendored = ""
		}
		if supplied[dependency] || wanted.Repository == "" || isThere && (!dependency.IsLocal() || dependency.Vendored == "") {
			continue
		}
		got, err := get(dependency)
		if Halts(err) {
			return nil, err
		}
		if err != nil {
			return nil, &MissingDependency{dependency, err}
		}
		if got == nil {
			continue
		}
		supplied[dependency] = true
		files = slices.DeleteFunc(files, isCopy)
		files = append(files, &helmchart.File{Name: fmt.Sprintf("charts/%s-%s.tgz", got.Name, got.Version), Data: got.Archive()})
	}
	return files, nil
}

func hasSubchart(loaded *helmchart.Chart, name string) bool {
	return slices.ContainsFunc(loaded.Dependencies(), func(c *helmchart.Chart) bool { return c.Name() == name })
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
		if !hasSubchart(loaded, wanted.Name) {
			return fmt.Errorf("dependency %q is in Chart.yaml but not in charts/", wanted.Name)
		}
	}
	return nil
}

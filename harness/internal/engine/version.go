package engine

import (
	"cmp"
	"reflect"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"

	"github.com/Masterminds/semver/v3"
)

// Tag is the version with a leading v. It is empty for the default build.
func (id ID) Tag() string {
	if id.Version == "" {
		return ""
	}
	return "v" + id.Version
}

// Before reports whether id has a version, and that is older than the release. A release candidate counts as its release.
// The release that serves id goes before the version in its name.
func (id ID) Before(release string) bool {
	own, err := semver.NewVersion(cmp.Or(id.Served, id.Version))
	return err == nil && semver.New(own.Major(), own.Minor(), own.Patch(), "", "").LessThan(semver.MustParse(release))
}

// Compare orders engines as a report's columns: by family, then by version, with the default build first.
func Compare(a, b ID) int {
	byVersion := cmp.Compare(a.Version, b.Version)
	if first, err := semver.NewVersion(a.Version); err == nil {
		if second, err := semver.NewVersion(b.Version); err == nil {
			byVersion = first.Compare(second)
		}
	}
	return cmp.Or(cmp.Compare(slices.Index(Families(), a.Family), slices.Index(Families(), b.Family)), byVersion)
}

// buildInfo is parsed once, since every look-up of an engine asks for it.
var buildInfo = sync.OnceValues(debug.ReadBuildInfo)

// ModuleVersion is the version of a module that is linked into this program. Function is any function of that module.
func ModuleVersion[F any](module string, function F) string {
	if info, ok := buildInfo(); ok {
		for _, dependency := range info.Deps {
			if dependency.Path == module {
				return dependency.Version
			}
		}
	}
	// A test binary lists no dependencies, but the paths of its source files hold their versions.
	entry := reflect.ValueOf(function).Pointer()
	file, _ := runtime.FuncForPC(entry).FileLine(entry)
	if _, rest, found := strings.Cut(file, module+"@"); found {
		version, _, _ := strings.Cut(rest, "/")
		return version
	}
	return "unknown"
}

package argocd

import (
	"cmp"
	"debug/buildinfo"
	"regexp"
	"runtime/debug"
	"strings"

	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"

	"github.com/seatrial/seatrial/harness/internal/engine"
)

// The releases at which Argo CD's behaviour changed.
const (
	migratesManagers = "3.1.0"
	runsPreDelete    = "3.3.0"
	// outrunsHooks skips a delete hook that exists and is not yet in its cache. Earlier releases fail on it, and try again.
	outrunsHooks  = "3.4.0"
	usesHelm4     = "3.5.0"
	judgesMetrics = "3.5.0"
)

// alwaysReconcilesRBAC holds until the patch release of each line that stopped running kubectl auth reconcile before a server-side apply.
func alwaysReconcilesRBAC(id engine.ID) bool {
	return !since(id, "3.3.13") || since(id, "3.4.0") && !since(id, "3.4.5")
}

func lines() engine.Lines {
	return engine.Lines{
		{Newest: "3.0.23"}, {Newest: "3.1.16"}, {Newest: "3.2.12"},
		{Newest: "3.3.19", Maintained: true}, {Newest: "3.4.19", Maintained: true},
		{Newest: "3.5.13", Maintained: true}, {Newest: "3.6.7", Maintained: true},
	}
}

// linkedVersion is where Argo CD's own build puts its version.
var linkedVersion = regexp.MustCompile(`/common\.version=v?([^\s'"+]+)`)

// versionOf reads a binary's link flags. Go leaves those out under -trimpath, and then the version of Argo CD's module stands in.
func versionOf(binary string) string {
	info, err := buildinfo.ReadFile(binary)
	if err != nil {
		return ""
	}
	return versionIn(info)
}

func versionIn(info *debug.BuildInfo) string {
	for _, setting := range info.Settings {
		if match := linkedVersion.FindStringSubmatch(setting.Value); setting.Key == "-ldflags" && match != nil {
			return match[1]
		}
	}
	for _, own := range append(info.Deps, &info.Main) {
		if strings.HasPrefix(own.Path, "github.com/argoproj/argo-cd/v") && semver.IsValid(own.Version) && !module.IsPseudoVersion(own.Version) {
			return strings.TrimPrefix(semver.Canonical(own.Version), "v")
		}
	}
	return ""
}

// since reports whether the engine is that release or a later one. The default build is as new as any that is asked about.
func since(id engine.ID, release string) bool {
	id.Version = cmp.Or(lines().Choose(id.Version), id.Version)
	return !id.Before(release)
}

func checkVersion(id engine.ID) error {
	if lines().Choose(id.Version) == "" {
		return lines().Unknown(id)
	}
	return nil
}

package argocd

import "github.com/seatrial/seatrial/harness/internal/engine"

// The releases at which Argo CD's behaviour changed.
const runsPreDelete, usesHelm4 = "3.3.0", "3.5.0"

func lines() engine.Lines {
	return engine.Lines{
		{Newest: "3.0.23"}, {Newest: "3.1.16"}, {Newest: "3.2.12"},
		{Newest: "3.3.19", Maintained: true}, {Newest: "3.4.19", Maintained: true},
		{Newest: "3.5.13", Maintained: true}, {Newest: "3.6.7", Maintained: true},
	}
}

// Releases names the newest known release of each minor version.
func Releases() []string { return lines().Names(engine.ArgoCD) }

// Release takes a minor version for its newest release. It is empty for an unknown version.
func Release(version string) string {
	if release, found := lines().Resolve(version); found {
		return release
	}
	return ""
}

// since reports whether the engine is that release or a later one. The default build is older than any that is asked about.
func since(id engine.ID, release string) bool {
	return id.Version != "" && !id.Before(release) && id.Version[0] >= '0' && id.Version[0] <= '9'
}

func checkVersion(id engine.ID) error {
	if Release(id.Version) == "" {
		return lines().Unknown(id)
	}
	return nil
}

package fluxmodel

import (
	"fmt"

	"helm.sh/helm/v4/pkg/action"
	"helm.sh/helm/v4/pkg/release/common"
	releasev1 "helm.sh/helm/v4/pkg/release/v1"

	"github.com/seatrial/seatrial/harness/result"
)

// unlock marks a revision that was left pending as failed, as helm-controller does before it upgrades.
func unlock(config *action.Configuration, name string) error {
	latest := stored(config, name, 0)
	if latest == nil || !latest.Info.Status.IsPending() {
		return nil
	}
	latest.SetStatus(common.StatusFailed, fmt.Sprintf("left %s, and unlocked", latest.Info.Status))
	return config.Releases.Update(latest)
}

// appliesOnServer is false for a release that Helm 3 made. Helm refuses to force conflicts on such a release.
func appliesOnServer(config *action.Configuration, name string, act result.Action) bool {
	back := 0
	if act == result.Rollback {
		back = 1
	}
	basis := stored(config, name, back)
	return act == result.Install || basis == nil || basis.ApplyMethod == string(releasev1.ApplyMethodServerSideApply)
}

// stored is the revision that lies so many before the latest. It is nil if that cannot be read, which the action itself then reports.
func stored(config *action.Configuration, name string, back int) *releasev1.Release {
	found, _ := config.Releases.Last(name)
	if latest, _ := found.(*releasev1.Release); latest != nil && back > 0 {
		found, _ = config.Releases.Get(name, latest.Version-back)
	}
	revision, _ := found.(*releasev1.Release)
	return revision
}

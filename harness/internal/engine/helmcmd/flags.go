package helmcmd

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/engine/helmsdk"
	"github.com/seatrial/seatrial/harness/result"
)

// The first releases that have a flag.
const (
	sinceWaitForJobs   = "3.5.0"
	sinceUninstallWait = "3.7.0"
	sinceInstallForce  = "3.11.0"
	sinceSkipSchema    = "3.16.0"
	sinceTakeOwnership = "3.17.0"
	sinceHelm4         = "4.0.0"
)

const chartFile = "chart.tgz"

// arguments gives the command line for an action. The ID has the release's options. Values come on standard input.
func arguments(id engine.ID, request engine.Request) ([]string, error) {
	common := []string{"--namespace=" + request.Namespace, "--timeout=" + request.Timeout.String()}
	var args []string
	switch request.Action {
	case result.Install:
		args = []string{"install", chartFile}
	case result.Upgrade, result.Redeploy:
		args = []string{"upgrade", chartFile, valuesFlag(id)}
	case result.Rollback:
		return slices.Concat([]string{"rollback", request.Name, strconv.Itoa(request.RollbackTo)}, common, applyFlags(id, request.Action)), nil
	case result.Test:
		return append([]string{"test", request.Name}, common...), nil
	case result.Uninstall:
		if !id.Before(sinceUninstallWait) {
			common = append(common, waitFlag(id)...)
		}
		return append([]string{"uninstall", request.Name}, common...), nil
	default:
		return nil, fmt.Errorf("no such action: %s", request.Action)
	}
	deploy, err := deployFlags(id, request)
	if err != nil {
		return nil, err
	}
	return slices.Concat(slices.Insert(args, 1, request.Name), common, applyFlags(id, request.Action), deploy), nil
}

func valuesFlag(id engine.ID) string {
	if id.Options.Has(helmsdk.Reuse) {
		return "--reuse-values"
	}
	// Given no values, Helm would reuse the last ones, and other engines would not.
	return "--reset-values"
}

func waitFlag(id engine.ID) []string {
	switch {
	case id.Options.Has(helmsdk.NoWait):
		return nil
	case id.Options.Has(helmsdk.Legacy):
		return []string{"--wait=legacy"}
	}
	return []string{"--wait"}
}

// applyFlags are those of an install, an upgrade and a rollback.
func applyFlags(id engine.ID, action result.Action) []string {
	flags := waitFlag(id)
	if id.Options.Has(helmsdk.Jobs) {
		flags = append(flags, "--wait-for-jobs")
	}
	if id.Options.Has(helmsdk.Force) && (action != result.Install || !id.Before(sinceInstallForce)) {
		flags = append(flags, renamed(id, "--force", "--force-replace"))
	}
	if mode := helmsdk.ServerSideApply(id.Options); mode != "auto" && !id.Before(sinceHelm4) {
		flags = append(flags, "--server-side="+mode)
	}
	return flags
}

// deployFlags are those of an install and an upgrade.
func deployFlags(id engine.ID, request engine.Request) ([]string, error) {
	flags := []string{"--values=-"}
	for _, integer := range request.Values.Integers {
		flags = append(flags, "--set="+integer.String())
	}
	if id.Options.Has(helmsdk.Atomic) {
		flags = append(flags, renamed(id, "--atomic", "--rollback-on-failure"))
	}
	if request.SkipSchema {
		if id.Before(sinceSkipSchema) {
			return nil, engine.SkipError(lacks(id, "--skip-schema-validation", sinceSkipSchema))
		}
		flags = append(flags, "--skip-schema-validation")
	}
	if request.TakeOwnership {
		if id.Before(sinceTakeOwnership) {
			return nil, helmsdk.Unsupported(lacks(id, "--take-ownership", sinceTakeOwnership))
		}
		flags = append(flags, "--take-ownership")
	}
	return flags, nil
}

func renamed(id engine.ID, inHelm3, inHelm4 string) string {
	if id.Before(sinceHelm4) {
		return inHelm3
	}
	return inHelm4
}

func lacks(id engine.ID, flag, since string) string {
	return fmt.Sprintf("Helm %s has no %s, which came with %s", id.Version, flag, since)
}

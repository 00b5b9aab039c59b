package helm4

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"

	"helm.sh/helm/v4/pkg/action"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"helm.sh/helm/v4/pkg/kube"
	"helm.sh/helm/v4/pkg/postrenderer"

	"github.com/seatrial/seatrial/harness/internal/engine/helmsdk"
	"github.com/seatrial/seatrial/harness/result"
)

// Settings are the choices in which callers of the SDK differ. The zero value of each is the command's default.
type Settings struct {
	Strategy       kube.WaitStrategy
	Jobs           bool
	MaxHistory     int
	ForceConflicts bool
	TakeOwnership  bool
	SkipCRDs       bool
	PostRenderer   postrenderer.PostRenderer
	// ServerSideApply is "true", "false" or "auto".
	ServerSideApply   string
	ForceReplace      bool
	RollbackOnFailure bool
	ReuseValues       bool
	WaitOptions       []kube.WaitOption

	// Each of these, if set, changes its action just before it runs.
	Install   func(*action.Install)
	Upgrade   func(*action.Upgrade)
	Rollback  func(*action.Rollback)
	Test      func(*action.ReleaseTesting)
	Uninstall func(*action.Uninstall)
}

func adjusted[Action any](a *Action, change func(*Action)) *Action {
	if change != nil {
		change(a)
	}
	return a
}

// Load reads the call's chart and values anew, as the SDK changes both.
func Load(call helmsdk.Call) (*chart.Chart, map[string]any, error) {
	loaded, err := loader.LoadArchive(bytes.NewReader(call.Chart.Archive()))
	if err != nil {
		return nil, nil, err
	}
	values, err := loader.LoadValues(bytes.NewReader(call.Values.JSON))
	if err != nil {
		return nil, nil, err
	}
	return loaded, values, call.Values.SetIntegers(values)
}

// Run carries out the call's action.
func Run(config *action.Configuration, call helmsdk.Call, s Settings) error {
	loaded, values, err := Load(call)
	if err != nil {
		return err
	}
	serverSide, takeOwnership := cmp.Or(s.ServerSideApply, "auto"), s.TakeOwnership || call.TakeOwnership
	switch call.Action {
	case result.Install:
		install := action.NewInstall(config)
		install.ReleaseName, install.Namespace = call.Name, call.Namespace
		install.WaitStrategy, install.WaitForJobs, install.Timeout = s.Strategy, s.Jobs, call.Timeout
		install.ForceConflicts, install.TakeOwnership, install.PostRenderer = s.ForceConflicts, takeOwnership, s.PostRenderer
		install.SkipCRDs, install.SkipSchemaValidation = s.SkipCRDs, call.SkipSchema
		install.ServerSideApply, install.ForceReplace = serverSide != "false", s.ForceReplace
		install.RollbackOnFailure, install.WaitOptions = s.RollbackOnFailure, s.WaitOptions
		_, err = adjusted(install, s.Install).RunWithContext(call.Work, loaded, values)
	case result.Upgrade, result.Redeploy:
		upgrade := action.NewUpgrade(config)
		upgrade.Namespace, upgrade.MaxHistory, upgrade.SkipSchemaValidation = call.Namespace, s.MaxHistory, call.SkipSchema
		upgrade.WaitStrategy, upgrade.WaitForJobs, upgrade.Timeout = s.Strategy, s.Jobs, call.Timeout
		upgrade.ForceConflicts, upgrade.TakeOwnership, upgrade.PostRenderer = s.ForceConflicts, takeOwnership, s.PostRenderer
		upgrade.ServerSideApply, upgrade.ForceReplace = serverSide, s.ForceReplace
		upgrade.RollbackOnFailure, upgrade.WaitOptions = s.RollbackOnFailure, s.WaitOptions
		// Given no values, Helm would reuse the last ones, and other engines would not.
		upgrade.ResetValues, upgrade.ReuseValues = !s.ReuseValues, s.ReuseValues
		_, err = adjusted(upgrade, s.Upgrade).RunWithContext(call.Work, call.Name, loaded, values)
	case result.Rollback:
		rollback := action.NewRollback(config)
		rollback.MaxHistory, rollback.ForceConflicts, rollback.Version = s.MaxHistory, s.ForceConflicts, call.RollbackTo
		rollback.WaitStrategy, rollback.WaitForJobs, rollback.Timeout = s.Strategy, s.Jobs, call.Timeout
		rollback.ServerSideApply, rollback.ForceReplace, rollback.WaitOptions = serverSide, s.ForceReplace, s.WaitOptions
		err = adjusted(rollback, s.Rollback).Run(call.Name)
	case result.Test:
		test := action.NewReleaseTesting(config)
		test.Namespace, test.Timeout = call.Namespace, call.Timeout
		_, applyDeletePolicies, testErr := adjusted(test, s.Test).Run(call.Name)
		err = errors.Join(testErr, applyDeletePolicies())
	case result.Uninstall:
		uninstall := action.NewUninstall(config)
		uninstall.WaitStrategy, uninstall.Timeout, uninstall.DeletionPropagation = s.Strategy, call.Timeout, "background"
		uninstall.WaitOptions = s.WaitOptions
		_, err = adjusted(uninstall, s.Uninstall).Run(call.Name)
	default:
		err = fmt.Errorf("no such action: %s", call.Action)
	}
	return err
}

package helm4

import (
	"bytes"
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
}

// Load reads the call's chart and values anew, as the SDK changes both.
func Load(call helmsdk.Call) (*chart.Chart, map[string]any, error) {
	loaded, err := loader.LoadArchive(bytes.NewReader(call.Chart.Archive))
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
	switch call.Action {
	case result.Install:
		install := action.NewInstall(config)
		install.ReleaseName, install.Namespace = call.Name, call.Namespace
		install.WaitStrategy, install.WaitForJobs, install.Timeout = s.Strategy, s.Jobs, call.Timeout
		install.ForceConflicts, install.TakeOwnership, install.PostRenderer = s.ForceConflicts, s.TakeOwnership, s.PostRenderer
		install.SkipCRDs, install.SkipSchemaValidation = s.SkipCRDs, call.SkipSchema
		_, err = install.RunWithContext(call.Work, loaded, values)
	case result.Upgrade, result.Redeploy:
		upgrade := action.NewUpgrade(config)
		upgrade.Namespace, upgrade.MaxHistory, upgrade.SkipSchemaValidation = call.Namespace, s.MaxHistory, call.SkipSchema
		upgrade.WaitStrategy, upgrade.WaitForJobs, upgrade.Timeout = s.Strategy, s.Jobs, call.Timeout
		upgrade.ForceConflicts, upgrade.TakeOwnership, upgrade.PostRenderer = s.ForceConflicts, s.TakeOwnership, s.PostRenderer
		// Given no values, Helm would reuse the last ones, and other engines would not.
		upgrade.ResetValues = true
		_, err = upgrade.RunWithContext(call.Work, call.Name, loaded, values)
	case result.Rollback:
		rollback := action.NewRollback(config)
		rollback.MaxHistory, rollback.ForceConflicts = s.MaxHistory, s.ForceConflicts
		rollback.WaitStrategy, rollback.WaitForJobs, rollback.Timeout = s.Strategy, s.Jobs, call.Timeout
		err = rollback.Run(call.Name)
	case result.Test:
		test := action.NewReleaseTesting(config)
		test.Namespace, test.Timeout = call.Namespace, call.Timeout
		_, applyDeletePolicies, testErr := test.Run(call.Name)
		err = errors.Join(testErr, applyDeletePolicies())
	case result.Uninstall:
		uninstall := action.NewUninstall(config)
		uninstall.WaitStrategy, uninstall.Timeout, uninstall.DeletionPropagation = s.Strategy, call.Timeout, "background"
		_, err = uninstall.Run(call.Name)
	default:
		err = fmt.Errorf("no such action: %s", call.Action)
	}
	return err
}

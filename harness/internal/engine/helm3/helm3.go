// Package helm3 deploys with the Helm 3 SDK, set up as its command does.
package helm3

import (
	"bytes"
	"fmt"
	"sync"
	"time"

	"helm.sh/helm/v3/pkg/action"
	"helm.sh/helm/v3/pkg/chart/loader"
	"helm.sh/helm/v3/pkg/kube"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/engine/helmsdk"
	"github.com/seatrial/seatrial/harness/internal/engine/lifecycle"
	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/result"
)

// Version is the SDK's.
func Version() string { return engine.ModuleVersion("helm.sh/helm/v3", action.NewInstall) }

// Definition is the helm3 engine.
func Definition() engine.Definition {
	return engine.Definition{
		Family: engine.Helm3, Options: helmsdk.Helm3Options(), Exclusive: helmsdk.Exclusive(),
		Semantics: Semantics, Build: helmsdk.Build(Version(), run),
	}
}

// The SDK's field manager is a global that defaults to the name of this program.
var nameManager = sync.OnceFunc(func() { kube.ManagedFieldsManager = helmsdk.Manager })

func run(call helmsdk.Call) error {
	nameManager()
	config := new(action.Configuration)
	if err := config.Init(call.Getter, call.Namespace, "secret", func(string, ...any) {}); err != nil {
		return err
	}
	config.KubeClient = &client{kube.New(call.Getter), call.Wait}
	chart, err := loader.LoadArchive(bytes.NewReader(call.Chart.Archive()))
	if err != nil {
		return err
	}
	values, err := call.Values.Tree()
	if err != nil {
		return err
	}
	wait, jobs := !call.Options.Has(helmsdk.NoWait), call.Options.Has(helmsdk.Jobs)
	atomic, force, reuse := call.Options.Has(helmsdk.Atomic), call.Options.Has(helmsdk.Force), call.Options.Has(helmsdk.Reuse)

	switch call.Action {
	case result.Install:
		install := action.NewInstall(config)
		install.ReleaseName, install.Namespace, install.SkipSchemaValidation = call.Name, call.Namespace, call.SkipSchema
		install.Wait, install.WaitForJobs, install.Timeout = wait, jobs, call.Timeout
		install.Atomic, install.Force, install.TakeOwnership = atomic, force, call.TakeOwnership
		_, err = install.RunWithContext(call.Work, chart, values)
	case result.Upgrade, result.Redeploy:
		upgrade := action.NewUpgrade(config)
		upgrade.Namespace, upgrade.MaxHistory, upgrade.SkipSchemaValidation = call.Namespace, helmsdk.HistoryLimit, call.SkipSchema
		upgrade.Wait, upgrade.WaitForJobs, upgrade.Timeout = wait, jobs, call.Timeout
		upgrade.Atomic, upgrade.Force, upgrade.TakeOwnership = atomic, force, call.TakeOwnership
		// Given no values, Helm would reuse the last ones, and other engines would not.
		upgrade.ResetValues, upgrade.ReuseValues = !reuse, reuse
		_, err = upgrade.RunWithContext(call.Work, call.Name, chart, values)
	case result.Rollback:
		rollback := action.NewRollback(config)
		rollback.MaxHistory, rollback.Force, rollback.Version = helmsdk.HistoryLimit, force, call.RollbackTo
		rollback.Wait, rollback.WaitForJobs, rollback.Timeout = wait, jobs, call.Timeout
		err = rollback.Run(call.Name)
	case result.Test:
		test := action.NewReleaseTesting(config)
		test.Namespace, test.Timeout = call.Namespace, call.Timeout
		_, err = test.Run(call.Name)
	case result.Uninstall:
		uninstall := action.NewUninstall(config)
		uninstall.Wait, uninstall.Timeout, uninstall.DeletionPropagation = wait, call.Timeout, "background"
		_, err = uninstall.Run(call.Name)
	default:
		err = fmt.Errorf("no such action: %s", call.Action)
	}
	return err
}

// client is Helm's own, with waits that can be ended.
type client struct {
	*kube.Client
	wait func(func() error) error
}

func (c *client) Wait(resources kube.ResourceList, timeout time.Duration) error {
	return c.wait(func() error { return c.Client.Wait(resources, timeout) })
}

func (c *client) WaitWithJobs(resources kube.ResourceList, timeout time.Duration) error {
	return c.wait(func() error { return c.Client.WaitWithJobs(resources, timeout) })
}

func (c *client) WatchUntilReady(resources kube.ResourceList, timeout time.Duration) error {
	return c.wait(func() error { return c.Client.WatchUntilReady(resources, timeout) })
}

// Semantics is what Helm 3 does with a chart.
func Semantics(id engine.ID, _ chart.Release) lifecycle.Semantics {
	s := lifecycle.Semantics{
		Order: lifecycle.HelmOrder(), StoresRelease: true, Prunes: true, Manager: helmsdk.Manager,
		WaitsForJobs: id.Options.Has(helmsdk.Jobs), Replaces: id.Options.Has(helmsdk.Force), ReusesValues: id.Options.Has(helmsdk.Reuse),
		Reinstalls: id.Options.Has(helmsdk.Reinstall),
	}
	if !id.Options.Has(helmsdk.NoWait) {
		s.Wait = lifecycle.LegacyWait
	}
	return s
}

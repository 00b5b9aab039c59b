// Package helm4 deploys with the Helm 4 SDK, set up as its command does.
package helm4

import (
	"helm.sh/helm/v4/pkg/action"
	"helm.sh/helm/v4/pkg/kube"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/engine/helmsdk"
	"github.com/seatrial/seatrial/harness/internal/engine/lifecycle"
	"github.com/seatrial/seatrial/harness/internal/input/chart"
)

// Version is the SDK's.
func Version() string { return engine.ModuleVersion("helm.sh/helm/v4", action.NewInstall) }

// Definition is the helm4 engine.
func Definition() engine.Definition {
	return engine.Definition{
		Family: engine.Helm4, Options: helmsdk.Helm4Options(), Exclusive: helmsdk.Exclusive(),
		Semantics: Semantics, Build: helmsdk.Build(Version(), run),
	}
}

// statusWorkers is how many objects' statuses Helm's command computes at once. The SDK's default is one at a time.
const statusWorkers = 8

func run(call helmsdk.Call) error {
	settings := Settings{
		Strategy:   kube.StatusWatcherStrategy,
		Jobs:       call.Options.Has(helmsdk.Jobs),
		MaxHistory: helmsdk.HistoryLimit,

		ServerSideApply:   helmsdk.ServerSideApply(call.Options),
		ForceReplace:      call.Options.Has(helmsdk.Force),
		RollbackOnFailure: call.Options.Has(helmsdk.Atomic),
		ReuseValues:       call.Options.Has(helmsdk.Reuse),
		WaitOptions:       []kube.WaitOption{kube.WithStatusComputeWorkers(statusWorkers)},
	}
	switch {
	case call.Options.Has(helmsdk.NoWait):
		settings.Strategy = kube.HookOnlyStrategy
	case call.Options.Has(helmsdk.Legacy):
		settings.Strategy = kube.LegacyStrategy
	}
	config, err := Configure(call, nil)
	if err != nil {
		return err
	}
	return Run(config, call, settings)
}

// Configure sets the SDK up for a call. If waiters is not nil, it may put its own waiter in the place of Helm's.
func Configure(call helmsdk.Call, waiters func(kube.WaitStrategy, kube.Waiter) kube.Waiter) (*action.Configuration, error) {
	nameManager()
	config := action.NewConfiguration()
	config.SetLogger(quiet)
	if err := config.Init(call.Getter, call.Namespace, "secret"); err != nil {
		return nil, err
	}
	own := kube.New(call.Getter)
	own.SetLogger(quiet)
	own.WaitContext = call.Work //nolint:staticcheck // the legacy waiter takes its context from nowhere else
	config.KubeClient = &client{own, call.Wait, waiters}
	return config, nil
}

// Semantics is what Helm 4 does with a chart.
func Semantics(id engine.ID, _ chart.Release) lifecycle.Semantics {
	s := lifecycle.Semantics{
		Order: lifecycle.HelmOrder(), Helm4: true, StoresRelease: true, Prunes: true,
		Manager: helmsdk.Manager, Succeeds: helmsdk.Manager,
		WaitsForJobs: id.Options.Has(helmsdk.Jobs), Replaces: id.Options.Has(helmsdk.Force), ReusesValues: id.Options.Has(helmsdk.Reuse),
		Reinstalls:      id.Options.Has(helmsdk.Reinstall),
		ServerSideApply: helmsdk.ServerSideApply(id.Options) != "false", KeepsApplyMethod: helmsdk.ServerSideApply(id.Options) == "auto",
	}
	switch {
	case id.Options.Has(helmsdk.Legacy):
		s.Wait = lifecycle.LegacyWait
	case !id.Options.Has(helmsdk.NoWait):
		s.Wait = lifecycle.StatusWait
	}
	return s
}

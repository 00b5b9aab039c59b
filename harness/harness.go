// Package harness deploys Helm charts to a kind cluster through Helm 3, Helm 4, Flux and Argo CD,
// and tells what each engine claimed, what really happened, and why.
//
// It reads the user's kubeconfig only if Options names it, and writes nothing there but the tokens of an OIDC refresh.
package harness

import (
	"context"
	"errors"
	"io"

	"sigs.k8s.io/e2e-framework/klient"

	"github.com/seatrial/seatrial/harness/internal/app/runs"
	"github.com/seatrial/seatrial/harness/internal/env"
	"github.com/seatrial/seatrial/harness/internal/input/scenariofile"
	"github.com/seatrial/seatrial/harness/internal/input/script"
	"github.com/seatrial/seatrial/harness/internal/progress"
	"github.com/seatrial/seatrial/harness/internal/report"
	"github.com/seatrial/seatrial/harness/internal/runner/batch"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/scenario"
)

// Load reads and checks scenarios. Each source is a file, a folder of files, or the name of
// a built-in scenario. With none, it gives the whole built-in catalogue.
// It fetches the charts that they name, unless SEATRIAL_OFFLINE is set.
func Load(sources ...string) ([]*scenario.Scenario, error) {
	if options, _, _ := FromEnvironment(); options.Offline {
		defer script.StayOffline()()
	}
	return scenariofile.Load(sources...)
}

// Harness is one cluster and the engines on it. It is safe for concurrent use.
type Harness struct {
	env      *env.Environment
	progress progress.Sink
	offline  bool
}

// New checks the options and starts nothing: the cluster and each engine come up when first needed.
// The harness uses the kept cluster if there is one, and else makes its own. The caller must Close it.
func New(options Options) (*Harness, error) {
	sink := report.NewProgress(options.Progress)
	on, err := env.New(env.Options(options), sink)
	if err != nil {
		return nil, err
	}
	return &Harness{on, sink, options.Offline}, nil
}

// Run takes each scenario through its engines, side by side, and holds each step to its expectations.
//
// A missed expectation, or a fault within one run, is part of the report and no error. If nothing
// could be run, the report is nil. If ctx ends, the report is partial. An error beside a report is one of clean-up.
func (h *Harness) Run(ctx context.Context, options RunOptions, scenarios ...*scenario.Scenario) (*result.Report, error) {
	b := runs.NewBatch(h.env, h.progress, batch.Options(options), nil)
	if err := b.Options.Check(); err != nil {
		return nil, err
	}
	if h.offline {
		defer script.StayOffline()()
	}
	entries, err := batch.Entries(scenarios, options.Engines)
	if err != nil {
		return nil, err
	}
	found, err := b.Run(ctx, entries)
	return found, errors.Join(err, b.AwaitGone(ctx))
}

// Kubeconfig gives the path of a kubeconfig for the cluster, which it starts if need be. It is what envconf.Config takes.
// If Options.Context is set, the file is a private copy that holds only that context, and Close removes it.
func (h *Harness) Kubeconfig(ctx context.Context) (string, error) { return h.env.Kubeconfig(ctx) }

// Client gives an e2e-framework client for the cluster, which it starts if need be.
func (h *Harness) Client(ctx context.Context) (klient.Client, error) {
	cluster, err := h.env.Cluster(ctx, false)
	if err != nil {
		return nil, err
	}
	return klient.New(cluster.Client.Config())
}

// Close deletes the cluster, unless it is the kept one or the user's.
func (h *Harness) Close(ctx context.Context) error { return h.env.Close(ctx) }

// Print writes a report for a terminal: the matrix, the findings, and each missed expectation.
func Print(w io.Writer, r *result.Report) error { return report.Text(w, r) }

// PrintBrief is Print without the findings of the scenarios that went as expected.
func PrintBrief(w io.Writer, r *result.Report) error { return report.Brief(w, r) }

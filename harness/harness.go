// Package harness deploys Helm charts to a kind cluster through Helm 3, Helm 4, Flux and Argo CD,
// and tells what each engine claimed, what really happened, and why.
//
// It never reads or writes the user's kubeconfig.
package harness

import (
	"cmp"
	"context"
	"io"
	"runtime"

	"sigs.k8s.io/e2e-framework/klient"

	"github.com/seatrial/seatrial/harness/internal/batch"
	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/images"
	"github.com/seatrial/seatrial/harness/internal/report"
	"github.com/seatrial/seatrial/harness/internal/roster"
	"github.com/seatrial/seatrial/harness/internal/scenariofile"
	"github.com/seatrial/seatrial/harness/internal/stage"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/scenario"
)

// Load reads and checks scenarios. Each source is a file, a folder of files, or the name of
// a built-in scenario. With none, it gives the whole built-in catalogue.
func Load(sources ...string) ([]*scenario.Scenario, error) { return scenariofile.Load(sources...) }

// Harness is one cluster and the engines on it. It is safe for concurrent use.
type Harness struct {
	stage    *stage.Stage
	progress *report.Progress
}

// New checks the options and starts nothing: the cluster and each engine come up when first needed.
// The harness uses the kept cluster if there is one, and else makes its own. The caller must Close it.
func New(options Options) (*Harness, error) {
	if _, err := images.KubernetesRelease(options.Kubernetes); err != nil {
		return nil, err
	}
	progress := report.NewProgress(options.Progress)
	store, err := images.NewStore(images.Options{
		Offline: options.Offline, RegistryMirrors: options.RegistryMirrors, ExtraCAs: options.ExtraCAs, Progress: progress.Task,
	})
	if err != nil {
		return nil, err
	}
	return &Harness{progress: progress, stage: stage.New(stage.Config{
		Kubernetes: options.Kubernetes, Images: store, LoadImages: options.LoadImages, Progress: progress.Task,
		Sources: map[string]engine.Sources{
			roster.Flux:   {Version: cmp.Or(options.FluxVersion, images.DefaultHelmController), Binary: options.FluxBinary},
			roster.ArgoCD: {Version: cmp.Or(options.ArgoCDVersion, images.DefaultArgoCD), Binary: options.ArgoCDBinary},
		},
	})}, nil
}

// Run takes each scenario through its engines, side by side, and holds each step to its expectations.
//
// A missed expectation, or a fault within one run, is part of the report and no error. If nothing
// could be run, the report is nil. If ctx ends, the report is partial. An error beside a report is one of clean-up.
func (h *Harness) Run(ctx context.Context, options RunOptions, scenarios ...*scenario.Scenario) (*result.Report, error) {
	if err := options.check(); err != nil {
		return nil, err
	}
	// Runs mostly wait. The ceiling keeps their pods within what one node takes.
	const runsPerCore, ceiling = 8, 32
	runs, err := batch.New(batch.Config{
		Engines: options.Engines, Timeout: options.Timeout, Patience: options.Patience, Patient: options.Patient,
		Parallel: cmp.Or(options.Parallel, min(runsPerCore*runtime.GOMAXPROCS(0), ceiling)),
		Keep:     cmp.Or(options.Keep, batch.KeepNever), Record: options.Record,
		Progress: h.progress.Task, Ended: h.progress.RunEnded,
	}, scenarios)
	if err != nil {
		return nil, err
	}
	return runs.Run(ctx, h.stage)
}

// Client gives an e2e-framework client for the cluster, which it starts if need be.
func (h *Harness) Client(ctx context.Context) (klient.Client, error) {
	site, err := h.stage.Cluster(ctx, false)
	if err != nil {
		return nil, err
	}
	return klient.New(site.Client.Config())
}

// Close deletes the cluster, unless it is the kept one.
func (h *Harness) Close(ctx context.Context) error { return h.stage.Close(ctx) }

// Print writes a report for a terminal: the matrix, the findings, and each missed expectation.
func Print(w io.Writer, r *result.Report) error { return report.Text(w, r) }

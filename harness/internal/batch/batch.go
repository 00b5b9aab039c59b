// Package batch runs scenarios on their engines, side by side, and holds the results to their expectations.
package batch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/expect"
	"github.com/seatrial/seatrial/harness/internal/images"
	"github.com/seatrial/seatrial/harness/internal/plan"
	"github.com/seatrial/seatrial/harness/internal/progress"
	"github.com/seatrial/seatrial/harness/internal/roster"
	"github.com/seatrial/seatrial/harness/internal/run"
	"github.com/seatrial/seatrial/harness/internal/scenariofile"
	"github.com/seatrial/seatrial/harness/internal/stage"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/scenario"
)

// When a run's namespace is left in the cluster.
const (
	KeepNever  = "never"
	KeepFailed = "failed"
	KeepAlways = "always"
)

const modelNote = "flux-model is seatrial's own model of helm-controller, not Flux"

// Config says how to run. Timeout and Patience, if set, replace the scenarios' own.
type Config struct {
	Engines           []string
	Timeout, Patience time.Duration
	Patient           bool
	Parallel          int
	Keep              string
	// Record is a folder for recordings, if they are wanted.
	Record   string
	Progress progress.Reporter
	// Ended is told of each run as it ends, before other runs have corroborated its findings.
	Ended func(ended result.Run, done, total int)
}

// job is one scenario on one engine.
type job struct {
	scenario  *scenario.Scenario
	choice    roster.Choice
	note      string
	run       *run.Run
	footprint run.Footprint
	failure   error
	kept      bool
	// ended is guarded by the batch's mutex.
	ended bool
}

// Batch is a set of runs that have been checked and not yet started.
type Batch struct {
	config Config
	jobs   []*job

	mu   sync.Mutex
	done int
}

// New checks all that can be checked with no cluster.
func New(config Config, scenarios []*scenario.Scenario) (*Batch, error) {
	var errs []error
	for _, name := range config.Engines {
		_, err := roster.Find(name)
		errs = append(errs, err)
	}
	for _, s := range scenarios {
		errs = append(errs, scenariofile.Validate(s))
	}
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	b := &Batch{config: config}
	for _, s := range scenarios {
		planned, err := plan.New(s)
		if err != nil {
			return nil, err
		}
		for i := range planned.Steps {
			step := &planned.Steps[i]
			step.Timeout, step.Patience = cmp.Or(config.Timeout, step.Timeout), cmp.Or(config.Patience, step.Patience)
		}
		for _, choice := range roster.Choose(s.Engines, config.Engines) {
			rechecks := map[int]time.Duration{}
			for i, step := range s.Steps {
				rechecks[i] = expect.Apart(expect.For(step, choice.Listed))
			}
			b.jobs = append(b.jobs, &job{scenario: s, choice: choice, run: &run.Run{Plan: planned, Patient: config.Patient, Rechecks: rechecks}})
		}
	}
	if len(b.jobs) == 0 {
		return nil, fmt.Errorf("nothing to run: none of the %d scenarios lists %s", len(scenarios), cmp.Or(strings.Join(config.Engines, " or "), "an engine"))
	}
	return b, nil
}

// Run returns an error and no report if nothing could be run. If ctx ends later, the report is partial.
// An error beside a report is one of clean-up.
func (b *Batch) Run(ctx context.Context, on *stage.Stage) (*result.Report, error) {
	if err := b.chooseFlux(ctx, on); err != nil {
		return nil, err
	}
	site, err := b.prepare(ctx, on)
	if err == nil {
		err = b.study(ctx, on, site)
	}
	if err != nil {
		return nil, err
	}
	leftovers := b.schedule(ctx, on, site)
	report := &result.Report{SchemaVersion: result.SchemaVersion, Kubernetes: site.Kubernetes, Interrupted: ctx.Err() != nil}
	b.corroborate()
	for _, j := range b.jobs {
		report.Runs = append(report.Runs, j.conclude())
	}
	return report, errors.Join(leftovers, b.record())
}

// chooseFlux puts the model in the place of a controller that cannot be had, unless that was asked for by name.
func (b *Batch) chooseFlux(ctx context.Context, on *stage.Stage) error {
	for _, j := range b.jobs {
		j.run.EngineName = j.choice.Name
		switch base, _ := engine.Split(j.choice.Name); base {
		case roster.FluxModel:
			j.note = modelNote + "; it was asked for by name"
		case roster.Flux:
			switch _, err := on.Build(ctx, base); {
			case errors.Is(err, images.ErrUnavailable) && j.choice.MayUseModel:
				j.run.EngineName = roster.Rebase(j.choice.Name, roster.FluxModel)
				j.note = modelNote + "; no helm-controller image can be had here, and no --flux-binary was given"
			case errors.Is(err, images.ErrUnavailable):
				return fmt.Errorf("flux cannot run here: %w; ask for flux-model instead", err)
			case err != nil:
				return err
			}
		}
	}
	return nil
}

// prepare boots the cluster while images are built. No run starts before the builds have ended: beside a compiler, the node fails containers.
func (b *Batch) prepare(ctx context.Context, on *stage.Stage) (site *stage.Site, err error) {
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		site, err = on.Cluster(ctx, b.config.Keep != KeepNever)
		return err
	})
	var names []string
	for _, j := range b.jobs {
		names = append(names, j.run.EngineName)
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		group.Go(func() error {
			_, err := on.Build(ctx, name)
			return err
		})
	}
	err = group.Wait()
	return site, err
}

// study renders each job's charts, and puts in the cluster those of seatrial's own images that they name.
func (b *Batch) study(ctx context.Context, on *stage.Stage, site *stage.Site) error {
	var named []string
	for _, j := range b.jobs {
		j.run.Cluster = site.Cluster
		j.footprint = j.run.Study()
		named = append(named, j.run.Images()...)
	}
	return on.Provide(ctx, site, named)
}

// Package check makes the runs of a request on a cluster.
package check

import (
	"context"
	"fmt"
	"slices"

	"github.com/seatrial/seatrial/harness/internal/engine/registry"
	"github.com/seatrial/seatrial/harness/internal/input/request"
	"github.com/seatrial/seatrial/harness/internal/input/script"
	"github.com/seatrial/seatrial/harness/internal/input/trial"
	"github.com/seatrial/seatrial/harness/internal/progress"
	"github.com/seatrial/seatrial/harness/internal/runner/batch"
	"github.com/seatrial/seatrial/harness/internal/words"
	"github.com/seatrial/seatrial/harness/result"
)

// Run has a batch make the runs, and gives its results.
func Run(ctx context.Context, prepared *request.Prepared, runs *batch.Batch) (*result.Report, error) {
	entries := make([]batch.Entry, len(prepared.Trials))
	for i, t := range prepared.Trials {
		entries[i].Trial = t.Trial
		if prepared.Request.GitOps.Path != "" {
			entries[i].Script = outsideEngines(t.Script, prepared.Note)
		}
	}
	announce(runs.Progress, prepared.Options, entries)
	runs.Options.Only = nil // Prepare has applied it
	runs.PrePull, runs.Credentials = true, prepared.Request.RegistryCredentials
	found, err := runs.Run(ctx, entries)
	if found != nil {
		found.Kind, found.FailOn = result.CheckReport, result.Severity(prepared.Request.FailOn)
		found.Notes = slices.Concat(prepared.Notes, found.Notes)
	}
	return found, err
}

func announce(sink progress.Sink, options trial.Options, all []batch.Entry) {
	own := trial.Share(options, all)
	charts, cases, runs := map[string]bool{}, map[string]bool{}, 0
	for _, entry := range own {
		if entry.Obstacle() == nil {
			charts[entry.Chart], cases[entry.Script.Name], runs = true, true, runs+1
		}
	}
	if runs == 0 {
		return
	}
	text := fmt.Sprintf("%s: %s, %s of values",
		words.Plural(runs, "run"), words.Plural(len(charts), "chart"), words.Plural(len(cases), "set"))
	if len(own) < len(all) {
		text += fmt.Sprintf("; shard %s of %d runs", options.Shard, len(all))
	}
	sink.Say(text)
}

// outsideEngines moves a script that would write in an engine's namespace, as many HelmReleases do in flux-system, to the run's own.
func outsideEngines(original *script.Script, note func(string, ...any)) *script.Script {
	p := *original
	p.Steps = slices.Clone(p.Steps)
	for _, definition := range registry.Definitions() {
		reserved := definition.Namespace
		if reserved != "" && p.Namespace == reserved {
			note("The releases of namespace %s run in new namespaces, since that one holds seatrial's own engine.", reserved)
			p.Namespace = ""
		}
		for i := range p.Steps {
			if p.Steps[i].Namespace == reserved {
				p.Steps[i].Namespace = ""
			}
		}
	}
	return &p
}

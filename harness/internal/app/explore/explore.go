// Package explore looks for values that reach each branch of a chart's templates, and lints the chart with them.
//
// The result depends only on the input and the budget. Sets are tried side by side in batches of a fixed size. While a batch runs,
// the search is only read, and what the batch has shown is then taken in, in order.
package explore

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/seatrial/seatrial/harness/internal/analysis"
	"github.com/seatrial/seatrial/harness/internal/input/request"
	"github.com/seatrial/seatrial/harness/internal/input/trial"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/words"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// Options are the flags of their names.
type Options struct {
	Explore bool `flag:"explore" help:"Also try the values that no values file tries, to reach every branch of the templates."`
	Budget  int  `flag:"explore-budget" help:"Let --explore lint at most this many sets of values for each chart. The default is 300."`
}

// defaultBudget is the one that the flag's help names.
const defaultBudget = 300

// Check says what is wrong with the options.
func (o Options) Check() error {
	switch {
	case o.Budget < 0:
		return errors.New("--explore-budget cannot be negative")
	case o.Budget > 0 && !o.Explore:
		return errors.New("--explore-budget needs --explore")
	}
	return nil
}

// Chart is what the search of one chart has shown.
type Chart struct {
	// Sets are those that were linted and render, in the order in which they were tried.
	Sets []Set
	// Faults has each cause once.
	Faults   []Fault
	Coverage result.Coverage
}

// Set is a variation of some trials, which differ only in their engines. Prepared.Vary makes a trial of the two.
type Set struct {
	Trials    []request.Trial
	Variation request.Variation
	// Objects are those of an install.
	Objects []timeline.Ref
	// Sound marks a set for which no engine has an error that counts.
	Sound bool
}

// Fault is a cause that no trial shows by itself, with the smallest set that does.
type Fault struct {
	Set
	Finding result.Finding
}

// Run explores each chart of a request, and adds what it finds to the report that lint.Report has made of that request.
// A finding goes into the run that it starts from. Flags are those that shape the request's runs.
func Run(ctx context.Context, prepared *request.Prepared, found *result.Report, options Options, flags []string) ([]Chart, error) {
	var charts []Chart
	var others []string
	for _, starts := range startsOf(prepared, found) {
		if first := starts[0]; first.trials[0].IsThirdParty() {
			others = append(others, first.trials[0].Chart)
			continue
		}
		s, err := newSearch(ctx, prepared, starts, flags)
		if err != nil {
			return nil, err
		}
		if s.budget = options.Budget; s.budget == 0 {
			s.budget = defaultBudget
		}
		if s.run() {
			charts = append(charts, Chart{Sets: s.sets, Faults: s.tell(), Coverage: s.coverage()})
			found.Coverage = append(found.Coverage, charts[len(charts)-1].Coverage)
		}
		if found.Notes = slices.Concat(found.Notes, s.notes); ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
	}
	if len(others) > 0 {
		note := fmt.Sprintf("Not explored, since the repository does not hold the chart: %s.", words.Few(lists.Unique(others)))
		found.Notes = append(slices.Clip(found.Notes), note)
	}
	analysis.Classify(found)
	return charts, nil
}

// startsOf gives the starts of each chart. The report has a run for each trial of the request's shard, in their order.
func startsOf(prepared *request.Prepared, found *result.Report) [][]*start {
	var starts []*start
	named := map[string]*start{}
	for i, t := range trial.Share(prepared.Options, prepared.Trials) {
		release, isFresh := t.Release()
		if !isFresh {
			continue
		}
		// A rule of the config may give one engine values of its own.
		key := t.Script.Name + release.Values.String()
		if named[key] == nil {
			named[key] = &start{index: len(starts), release: release}
			starts = append(starts, named[key])
		}
		named[key].trials, named[key].runs = append(named[key].trials, t), append(named[key].runs, &found.Runs[i])
	}
	return lists.Group(starts, func(from *start) string { return from.trials[0].Chart + from.release.Chart.Digest })
}

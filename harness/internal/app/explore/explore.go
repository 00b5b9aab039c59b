// Package explore looks for values that reach each branch of a chart's templates, and lints the chart with them.
//
// The result depends only on the input and the budget. Sets are tried side by side in batches of a fixed size. While a batch runs,
// the search is only read, and what the batch has shown is then taken in, in order.
package explore

import (
	"cmp"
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

// Exploration is what the searches of a request's charts have shown.
type Exploration struct {
	prepared *request.Prepared
	searches []*search
	// notes are the request's and those of the searches.
	notes []string
}

// Run explores each chart of a request, and adds what it finds to the report that lint.Report has made of that request.
// A finding goes into the run that it starts from. Flags are those that shape the request's runs.
func Run(ctx context.Context, prepared *request.Prepared, found *result.Report, options Options, flags []string) (Exploration, error) {
	done, told := Exploration{prepared: prepared}, len(found.Notes)
	if err := markInherited(prepared, found); err != nil {
		return done, err
	}
	var others []string
	for _, starts := range startsOf(prepared, found) {
		if first := starts[0]; first.trials[0].IsThirdParty() {
			others = append(others, first.trials[0].Chart)
			continue
		}
		s, err := newSearch(ctx, prepared, starts, flags)
		if err != nil {
			return done, err
		}
		if s.budget = cmp.Or(options.Budget, defaultBudget); s.run() {
			if err := s.tell(); err != nil {
				return done, err
			}
			done.searches, found.Coverage = append(done.searches, s), append(found.Coverage, s.coverage())
		}
		if found.Notes = slices.Concat(found.Notes, s.notes); ctx.Err() != nil {
			return done, context.Cause(ctx)
		}
	}
	if len(others) > 0 {
		note := fmt.Sprintf("Not explored, since the repository does not hold the chart: %s.", words.Few(lists.Unique(others)))
		found.Notes = append(slices.Clip(found.Notes), note)
	}
	analysis.Classify(found)
	done.notes = slices.Concat(prepared.Notes, found.Notes[told:])
	return done, nil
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

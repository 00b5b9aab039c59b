package explore

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/seatrial/seatrial/harness/internal/app/explore/samples"
	"github.com/seatrial/seatrial/harness/internal/input/request"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/memo"
	"github.com/seatrial/seatrial/harness/internal/render/flow"
	"github.com/seatrial/seatrial/harness/internal/render/interpret"
)

// search explores one chart.
type search struct {
	solver
	ctx      context.Context
	prepared *request.Prepared
	charts   charts
	// templates are the author's that Helm executes.
	templates []string
	// starts has the one that is nearest to the defaults first.
	starts []*start

	arms    []*arm
	armByID map[interpret.Arm]*arm

	budget int
	// linted has the id of each set that has been paid for, and failed counts those that did not render.
	linted                map[string]bool
	failed                int
	outOfBudget           bool
	lints, installs, full *memo.Recent[string, linting]
	inherited             memo.Map[string, inheritance]

	// dead ends are the smallest sets that do not render, and avoid the smallest that no more sets should have.
	deadEnds []deadEnd
	avoid    []set
	// known has the causes that have been seen, by a trial itself or by the search.
	known map[cause]bool
	// told has those that are in the report, by their lines.
	told   map[cause]bool
	causes []sighting
	// shrunk counts the sets that were shrunk, by the likeness of their causes.
	shrunk  map[cause]int
	shrinks int
	// excused has the sets that were themselves to blame for a cause.
	excused map[cause][]set

	// singles has a job for each value that was tried, and that renders with no error.
	singles []*job

	// sets are those that were linted and render, in the order in which they were tried. They have no values.
	sets  []world
	notes []string
}

func newSearch(ctx context.Context, prepared *request.Prepared, starts []*start, flags []string) (*search, error) {
	loaded := starts[0].release.Chart
	s := &search{
		ctx: ctx, prepared: prepared, starts: starts,
		linted: map[string]bool{}, known: map[cause]bool{}, told: map[cause]bool{}, excused: map[cause][]set{}, shrunk: map[cause]int{},
	}
	for _, kept := range []**memo.Recent[string, linting]{&s.lints, &s.installs, &s.full} {
		*kept = memo.NewRecent[string, linting](keptLintings)
	}
	s.solver = solver{flow: flow.Of(loaded), kubernetes: prepared.Cluster.Kubernetes, served: map[string]bool{}, isPinned: prepared.Pins}
	for _, api := range prepared.Cluster.Served() {
		s.served[api] = true
	}
	parts, err := loaded.Parts()
	if err != nil {
		return nil, err
	}
	s.charts, s.samples = charts{parts, s.flow.Subcharts}, samples.Of(s.flow, parts)
	for _, value := range s.flow.Values {
		s.templates = lists.Unique(s.templates, lists.Filter(value.Templates, s.charts.owns))
	}
	for _, from := range starts {
		from.triggers = sync.OnceValue(func() request.Triggers { return prepared.Triggers(from.trials[0], flags) })
	}
	s.listArms()
	slices.SortStableFunc(s.starts, func(a, b *start) int { return a.distance() - b.distance() })
	return s, nil
}

const (
	// batch is how many sets are tried side by side. It is fixed, so that the number of processors changes no result.
	batch = 8
	// failuresPerSet bounds the sets that do not render, which cost little.
	failuresPerSet = 4
	// crowds is how many sets have about half of all values.
	crowds       = 2 * batch
	keptLintings = 64
	// armRounds is how many ways to an arm are tried.
	armRounds = 6
)

// run is false if the chart renders with no values that could be found.
func (s *search) run() bool {
	if !s.begin() {
		return false
	}
	first, further := s.valueJobs()
	first = slices.Concat(s.surroundingJobs(), first)
	switches, fills := lists.Filter(first, func(j *job) bool { return j.isSwitch }), lists.Filter(first, func(j *job) bool { return !j.isSwitch })
	s.work(slices.Concat(switches, fills), s.left()/2)
	for range armRounds {
		s.work(s.armJobs(), s.left()/4)
	}
	s.work(further, s.left()/3)
	s.singles = lists.Filter(slices.Concat(switches, fills), func(j *job) bool { return j.rendered && !s.isAvoided(j.changes) })
	s.tryUpgrades(s.left() / 2)
	s.combine(s.singles)
	return true
}

// begin lints the starts themselves, and keeps those that can be made to render.
func (s *search) begin() bool {
	for _, from := range s.starts {
		for _, run := range from.runs {
			s.know(*run)
		}
	}
	all := s.starts
	if s.starts = lists.Filter(all, s.settle); len(s.starts) == 0 {
		s.note("%s was not explored: no values were found with which it renders.", all[0].trials[0].Chart)
		return false
	}
	for _, from := range s.starts {
		if s.isIncomplete(from) {
			s.excuse(from)
		}
	}
	s.try(lists.Map(s.starts, func(from *start) *pack { return packOf(&job{start: from}) }))
	s.budget += len(s.starts)
	return true
}

// left is what remains of the budget.
func (s *search) left() int {
	if s.ctx.Err() != nil {
		return 0
	}
	return max(s.budget-len(s.linted)-s.failed/failuresPerSet, 0)
}

// work does the jobs, and packs them so that they take about so many sets.
func (s *search) work(queue []*job, sets int) {
	queue = lists.UniqueBy(queue, func(j *job) string { return j.start.id(j.changes) })
	width := widthFor(queue, sets)
	for {
		queue = slices.DeleteFunc(queue, func(j *job) bool { return j.arm != nil && j.arm.witness != nil })
		if len(queue) == 0 {
			return
		}
		if s.left() == 0 {
			s.giveUp(queue)
			return
		}
		for _, j := range queue {
			j.alone = j.alone || s.leadsToDeadEnd(j.changes)
		}
		packs, rest := deal(queue, min(batch, s.left()), width, s.avoid)
		queue = slices.Concat(s.try(packs), rest)
	}
}

// combine spends the rest of the budget on values together.
func (s *search) combine(jobs []*job) {
	pairs := newPairing(jobs)
	crowded := min(crowds, s.left()/8)
	for isDone := false; !isDone && s.left() > crowded; {
		var packs []*pack
		for left := s.left() - crowded; len(packs) < min(batch, left) && !isDone; {
			planned := pairs.next(left-len(packs), s.avoid)
			if isDone = planned == nil; !isDone {
				packs = append(packs, planned)
			}
		}
		s.try(packs)
	}
	for ; crowded > 0; crowded -= batch {
		var packs []*pack
		for range min(batch, crowded, s.left()) {
			packs = append(packs, pairs.crowd(s.avoid))
		}
		s.try(lists.Filter(packs, func(p *pack) bool { return len(p.jobs) > 0 }))
	}
}

// try takes in what a batch shows. It gives back the jobs that failed only for their company.
func (s *search) try(packs []*pack) (again []*job) {
	outcomes := sideBySide(packs, s.attempt)
	for _, out := range outcomes {
		s.takeIn(out)
		for _, j := range out.crowdedOut {
			j.alone, again = true, append(again, j)
		}
	}
	s.explain()
	return again
}

// sideBySide is lists.Map on every processor.
func sideBySide[T, R any](items []T, work func(T) R) []R {
	results := make([]R, len(items))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, item := range items {
		group.Go(func() error {
			results[i] = work(item)
			return nil
		})
	}
	_ = group.Wait() // none fails
	return results
}

func (s *search) isAvoided(changes set) bool { return slices.ContainsFunc(s.avoid, changes.includes) }

func (s *search) note(format string, args ...any) {
	s.notes = append(s.notes, fmt.Sprintf(format, args...))
}

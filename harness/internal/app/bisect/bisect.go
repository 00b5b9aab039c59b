// Package bisect finds the first of some engine releases at which a chart's result changes.
package bisect

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/result"
)

// Try makes the runs of each named engine, side by side. A run's Engine is the name that was given.
type Try func(ctx context.Context, engines ...string) ([]result.Run, error)

// Verdict is how a search ended.
type Verdict int

// The verdicts.
const (
	Changed Verdict = iota
	EndsAgree
	DoesNotRepeat
)

// Side is the result of one release.
type Side struct {
	Engine string
	Runs   []result.Run
}

// Outcome is what a search found.
type Outcome struct {
	Verdict Verdict
	// Before and After are neighbours if the result has Changed, the ends if they agree, and two tries of one release if it does not repeat.
	Before, After Side
	Differences   []Difference
	// ChangesAgain marks a result that is not yet that of the last release.
	ChangesAgain bool
	// Untested says why each release between Before and After could not be run.
	Untested []string
	// Tries counts the times that a release was tried.
	Tries int
}

type search struct {
	try   Try
	tries int
}

// Search takes at least two releases, in order. It tries both ends, halves the range between them, and then tries both sides again.
func Search(ctx context.Context, releases []string, try Try) (Outcome, error) {
	s := &search{try: try}
	ends, err := s.sides(ctx, releases[0], releases[len(releases)-1])
	if err != nil {
		return Outcome{}, err
	}
	first, last := ends[0], ends[1]
	if len(Differences(first.Runs, last.Runs)) == 0 {
		return Outcome{Verdict: EndsAgree, Before: first, After: last, Tries: s.tries}, nil
	}

	found := Outcome{Before: first, After: last}
	faults := map[string]error{}
	for between := slices.Clone(releases[1 : len(releases)-1]); len(between) > 0; {
		middle := len(between) / 2
		switch tried, err := s.sides(ctx, between[middle]); {
		case ctx.Err() != nil:
			return Outcome{}, context.Cause(ctx)
		case err != nil:
			faults[between[middle]] = err
			between = slices.Delete(between, middle, middle+1)
		case len(Differences(first.Runs, tried[0].Runs)) == 0:
			found.Before, between = tried[0], between[middle+1:]
		default:
			found.After, between = tried[0], between[:middle]
		}
	}
	for _, release := range releases[slices.Index(releases, found.Before.Engine)+1 : slices.Index(releases, found.After.Engine)] {
		found.Untested = append(found.Untested, faults[release].Error())
	}

	again, err := s.sides(ctx, found.Before.Engine, found.After.Engine)
	if err != nil {
		return Outcome{}, err
	}
	for i, side := range []Side{found.Before, found.After} {
		if differences := Differences(side.Runs, again[i].Runs); len(differences) > 0 {
			return Outcome{Verdict: DoesNotRepeat, Before: side, After: again[i], Differences: differences, Tries: s.tries}, nil
		}
	}
	found.Differences, found.Tries = Differences(found.Before.Runs, found.After.Runs), s.tries
	found.ChangesAgain = len(Differences(found.After.Runs, last.Runs)) > 0
	return found, nil
}

// sides fails for a release that has a fault of the harness, or of which nothing was run, since neither is a result.
func (s *search) sides(ctx context.Context, engines ...string) ([]Side, error) {
	s.tries += len(engines)
	runs, err := s.try(ctx, engines...)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", strings.Join(engines, " and "), err)
	}
	var sides []Side
	for _, name := range engines {
		own := slices.DeleteFunc(slices.Clone(runs), func(run result.Run) bool { return run.Engine != name })
		if at := slices.IndexFunc(own, func(run result.Run) bool { return run.Error != "" }); at >= 0 {
			return nil, fmt.Errorf("%s: %s", name, own[at].Error)
		}
		if !slices.ContainsFunc(own, func(run result.Run) bool { return run.Skipped == "" }) {
			return nil, errors.New(name + ": nothing was run")
		}
		sides = append(sides, Side{name, own})
	}
	return sides, nil
}

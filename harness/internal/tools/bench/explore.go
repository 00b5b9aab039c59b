package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/seatrial/seatrial/harness/internal/command"
	"github.com/seatrial/seatrial/harness/internal/lists"
)

// exploration is what lint --explore cost for one chart.
type exploration struct {
	*timing
	sets int
	// template is the seconds of one helm template of the chart.
	template float64
}

func (e exploration) setsPerSecond() float64 { return float64(e.sets) / e.ended }

// speedUp is against a loop that gives helm template one set of values after another.
func (e exploration) speedUp() float64 { return e.setsPerSecond() * e.template }

func explore(ctx context.Context) ([]row, error) {
	const variable = "EXPLORE_CHARTS"
	usual, err := exploreAll(ctx, os.Getenv(variable))
	if err != nil {
		return nil, err
	}
	rows := []row{{work: exploring("the median chart"), ours: "not measured: set " + variable, target: "10 s"}}
	if len(usual) > 0 {
		work := exploring(fmt.Sprintf("the median of %d charts", len(usual)))
		took := median(lists.Map(usual, func(e exploration) float64 { return e.ended }))
		rows = []row{{work, seconds(took), "", "10 s", took <= 10}, speedRow(work, usual)}
	}
	large, err := exploreAll(ctx, os.Getenv(largeChart))
	if err != nil {
		return nil, err
	}
	const largeTarget, gibibyte = "2 min, 1 GiB", float64(1<<30) / 1e6
	if len(large) == 0 {
		return append(rows, row{work: exploring("a large chart"), ours: "not measured: set " + largeChart, target: largeTarget}), nil
	}
	for i, location := range filepath.SplitList(os.Getenv(largeChart)) {
		e, work := large[i], exploring(filepath.Base(location))
		ours := fmt.Sprintf("%s, %.0f MB", seconds(e.ended), e.megabytes)
		rows = append(rows, row{work, ours, "", largeTarget, e.ended <= 120 && e.megabytes <= gibibyte}, speedRow(work, large[i:i+1]))
	}
	return rows, nil
}

func exploring(name string) string { return "`lint --explore` of " + name + " on four engines" }

// speedRow has the medians of the two rates, and that of their ratio.
func speedRow(work string, all []exploration) row {
	times := median(lists.Map(all, exploration.speedUp))
	ours := fmt.Sprintf("%.1f sets a second, or %.1f times as many", median(lists.Map(all, exploration.setsPerSecond)), times)
	helms := median(lists.Map(all, func(e exploration) float64 { return 1 / e.template }))
	return row{work, ours, fmt.Sprintf("`helm template`: %.1f a second", helms), "10 times as many", times >= 10}
}

// exploreAll takes folders that are listed as in PATH, and tells of each as it ends.
func exploreAll(ctx context.Context, locations string) (all []exploration, _ error) {
	for _, location := range filepath.SplitList(locations) {
		e, err := exploreOne(ctx, location)
		if err != nil {
			return nil, err
		}
		fmt.Fprintf(os.Stderr, "%s: %d sets in %s, %.0f MB; helm template: %s\n", location, e.sets, seconds(e.ended), e.megabytes, milliseconds(e.template))
		all = append(all, e)
	}
	return all, nil
}

// exploreOne starts with an empty cache. It counts only the sets that rendered and were put to every rule, and all of the time.
func exploreOne(ctx context.Context, location string) (e exploration, err error) {
	if err := os.RemoveAll(lintHome()); err != nil {
		return e, err
	}
	if e.timing, err = timedLint(ctx, location, "--explore", "--report-json", reportFile()); err != nil {
		return e, err
	}
	found, err := readReport()
	if err != nil {
		return e, err
	}
	for _, coverage := range found.Coverage {
		e.sets += coverage.Sets
	}
	times, err := medians(func() (float64, error) {
		// A chart may refuse its own defaults.
		t, err := timedEither(ctx, []int{0, 1}, command.New("helm", "template", location))
		return t.ended, err
	})
	if err != nil {
		return e, err
	}
	e.template = times[0]
	return e, nil
}

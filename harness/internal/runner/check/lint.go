package check

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/seatrial/seatrial/harness/internal/runner/batch"
	"github.com/seatrial/seatrial/harness/result"
)

// Lint predicts the runs, with no cluster. Flags are those that check needs to make one of them.
func (c *Check) Lint(ctx context.Context, flags []string) (*result.Report, error) {
	entries, err := c.ownEntries()
	if err != nil {
		return nil, err
	}
	found := &result.Report{
		SchemaVersion: result.SchemaVersion, FailOn: result.Severity(c.request.FailOn), Notes: c.notes, Kubernetes: c.cluster.Kubernetes,
		Runs: make([]result.Run, len(entries)),
	}
	var group errgroup.Group
	// Engines share renderings, and so often wait for each other.
	group.SetLimit(2 * runtime.GOMAXPROCS(0))
	for i, entry := range entries {
		group.Go(func() error {
			if ctx.Err() == nil {
				found.Runs[i] = c.options.Lint(entry, c.cluster, flags)
			}
			return context.Cause(ctx)
		})
	}
	return found, group.Wait()
}

// ownEntries are those that --only and --shard leave.
func (c *Check) ownEntries() ([]batch.Entry, error) {
	var entries []batch.Entry
	for _, t := range c.trials {
		entries = append(entries, t.Entry)
	}
	entries, err := c.options.Narrow(entries)
	return c.options.Share(entries), err
}

// ChartsHolding puts in the place of each file the chart that holds it, as a pre-commit hook needs. Strays are the files that no chart holds.
// Every other argument stays as it is.
func ChartsHolding(arguments []string) (charts, strays []string) {
	for _, argument := range arguments {
		if info, err := os.Stat(argument); err != nil || info.IsDir() || isArchive(argument) {
			charts = append(charts, argument)
		} else if folder := chartAround(argument); folder == "" {
			strays = append(strays, argument)
		} else if !slices.Contains(charts, folder) {
			charts = append(charts, folder)
		}
	}
	return charts, strays
}

func isArchive(file string) bool {
	return strings.HasSuffix(file, ".tgz") || strings.HasSuffix(file, ".tar.gz")
}

// chartAround prefers a parent to its subchart, which may not render alone.
func chartAround(file string) string {
	for folder := filepath.Dir(file); ; folder = filepath.Join(folder, "..") {
		whole, err := filepath.Abs(folder)
		isSubchart := filepath.Base(filepath.Dir(whole)) == "charts" && isChart(filepath.Join(folder, "..", ".."))
		switch {
		case isChart(folder) && !isSubchart:
			return folder
		case err != nil || whole == filepath.Dir(whole):
			return ""
		}
	}
}

package check

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/chart/gitrepo"
	"github.com/seatrial/seatrial/harness/internal/chart/source"
)

// selectCharts gives the charts that were named, or else those of the chart folders, and keeps the changed ones if that was asked for.
func (c *Check) selectCharts(ctx context.Context) (locations []string, err error) {
	for _, named := range c.request.Charts {
		// A folder of charts stands for them all.
		if within := chartsIn(named); c.request.Repo == "" && !isChart(named) && len(within) > 0 {
			locations = append(locations, c.withoutExcluded(within)...)
		} else {
			locations = append(locations, named)
		}
	}
	if len(c.request.Charts) == 0 {
		if locations, err = c.discover(); err != nil {
			return nil, err
		}
	}
	var distinct []string
	for _, location := range locations {
		if !slices.ContainsFunc(distinct, func(other string) bool { return filepath.Clean(other) == filepath.Clean(location) }) {
			distinct = append(distinct, location)
		}
	}
	if c.request.Changed {
		return c.changed(ctx, distinct)
	}
	return distinct, nil
}

func (c *Check) discover() ([]string, error) {
	folders := c.ct.ChartDirs
	switch {
	case len(c.ct.Charts) > 0:
		return c.ct.Charts, nil
	case len(folders) == 0 && isChart("."):
		return []string{"."}, nil
	case len(folders) == 0:
		folders = []string{"charts"}
	}
	var found []string
	for _, folder := range folders {
		if isChart(folder) {
			found = append(found, folder)
		} else {
			found = append(found, chartsIn(folder)...)
		}
	}
	if len(found) == 0 {
		return nil, fmt.Errorf("name a chart: there is none here, or in %s", strings.Join(folders, " or "))
	}
	return c.withoutExcluded(found), nil
}

func (c *Check) withoutExcluded(folders []string) []string {
	return slices.DeleteFunc(folders, func(folder string) bool {
		excluded := slices.Contains(c.ct.ExcludedCharts, filepath.Base(folder))
		if excluded {
			c.note("%s is left out, as ct's excluded-charts asks.", folder)
		}
		return excluded
	})
}

func isChart(folder string) bool { return onDisk(filepath.Join(folder, "Chart.yaml")) }

func chartsIn(folder string) (found []string) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if within := filepath.Join(folder, entry.Name()); isChart(within) {
			found = append(found, within)
		}
	}
	return found
}

func (c *Check) mergeBase(ctx context.Context, repository gitrepo.Repository) (gitrepo.Base, error) {
	return repository.MergeBase(ctx, cmp.Or(c.ct.Remote, "origin"), cmp.Or(c.request.TargetBranch, c.ct.TargetBranch))
}

// changed keeps the charts with a changed file, their own or a dependency's that is a folder.
func (c *Check) changed(ctx context.Context, folders []string) (kept []string, err error) {
	repository, err := gitrepo.Around(ctx, ".")
	if err != nil {
		return nil, fmt.Errorf("--changed: %w", err)
	}
	base, err := c.mergeBase(ctx, repository)
	if err != nil {
		return nil, fmt.Errorf("--changed: %w", err)
	}
	files, err := repository.Changed(ctx, base.Commit)
	if err != nil {
		return nil, err
	}
	for _, folder := range folders {
		if !isChart(folder) {
			return nil, fmt.Errorf("--changed needs charts' folders, and %s is none", folder)
		}
		holdsChange := func(part string) bool {
			within, err := repository.Within(part)
			return err == nil && slices.ContainsFunc(files, func(file string) bool { return within == "." || strings.HasPrefix(file, within+"/") })
		}
		if slices.ContainsFunc(source.Folders(folder), holdsChange) {
			kept = append(kept, folder)
		}
	}
	c.note("%s changed since %s.", cmp.Or(strings.Join(kept, ", "), "No chart has"), base)
	return kept, nil
}

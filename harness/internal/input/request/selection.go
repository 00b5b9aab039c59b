package request

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/input/gitrepo"
	"github.com/seatrial/seatrial/harness/internal/input/source"
	"github.com/seatrial/seatrial/harness/internal/lists"
)

// selectCharts gives the charts that were named, or else those of the chart folders, and keeps the changed ones if that was asked for.
func (c *Prepared) selectCharts(ctx context.Context) (locations []string, err error) {
	for _, named := range c.Request.Charts {
		// A folder of charts stands for them all.
		var within []string
		var holdsAny bool
		if c.Request.Repo == "" && isFolder(named) && !isChart(named) {
			if within, holdsAny, err = c.chartsIn(ctx, named); err != nil {
				return nil, err
			}
		}
		if !holdsAny {
			within = []string{named}
		}
		locations = append(locations, within...)
	}
	if len(c.Request.Charts) == 0 {
		if locations, err = c.discover(ctx); err != nil {
			return nil, err
		}
	}
	distinct := lists.UniqueBy(locations, filepath.Clean)
	if c.Request.Changed {
		return c.changed(ctx, distinct)
	}
	return distinct, nil
}

func (c *Prepared) discover(ctx context.Context) ([]string, error) {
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
	var isAny bool
	for _, folder := range folders {
		switch {
		case isChart(folder):
			found, isAny = append(found, c.withoutExcluded([]string{folder})...), true
		case !isFolder(folder):
			c.addUntested(folder, "ct's chart-dirs names it, and there is no such folder")
		default:
			within, holdsAny, err := c.chartsIn(ctx, folder)
			if err != nil {
				return nil, err
			}
			found, isAny = append(found, within...), isAny || holdsAny
		}
	}
	if !isAny {
		return nil, fmt.Errorf("name a chart: there is none here, or in %s", strings.Join(folders, " or "))
	}
	return found, nil
}

func (c *Prepared) withoutExcluded(folders []string) []string {
	return slices.DeleteFunc(folders, func(folder string) bool {
		excluded := slices.Contains(c.ct.ExcludedCharts, filepath.Base(folder))
		if excluded {
			c.Note("%s is left out, as ct's excluded-charts asks.", folder)
		}
		return excluded
	})
}

func isFolder(location string) bool {
	info, err := os.Stat(location)
	return err == nil && info.IsDir()
}

func (c *Prepared) mergeBase(ctx context.Context, repository gitrepo.Repository) (gitrepo.Base, error) {
	return repository.MergeBase(ctx, cmp.Or(c.ct.Remote, "origin"), cmp.Or(c.Request.TargetBranch, c.ct.TargetBranch))
}

// changed keeps the charts with a changed file, be it their own, a local dependency's, or one that a link leads to.
func (c *Prepared) changed(ctx context.Context, folders []string) (kept []string, err error) {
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
		if !isChartOrArchive(folder) {
			return nil, fmt.Errorf("--changed needs charts on disk, and %s is none", folder)
		}
		if repository.Touches(files, source.Inputs(folder)) {
			kept = append(kept, folder)
		}
	}
	c.Note("%s changed since %s.", cmp.Or(strings.Join(kept, ", "), "No chart has"), base)
	return kept, nil
}

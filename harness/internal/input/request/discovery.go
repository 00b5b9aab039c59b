package request

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/internal/input/gitrepo"
	"github.com/seatrial/seatrial/harness/internal/input/source"
)

// isChart does not follow a Chart.yaml that is a link: loading the chart says what is wrong with one.
func isChart(folder string) bool {
	_, err := os.Lstat(filepath.Join(folder, "Chart.yaml"))
	return err == nil
}

func isChartOrArchive(location string) bool {
	return isChart(location) || isArchive(location) && source.OnDisk(location)
}

// search finds the charts below a folder, at any depth, packed or not. What a chart's own folder holds is a part of that chart.
type search struct {
	// charts are the locations that it found, and others the archives that hold no chart.
	charts, others []string
	// misnamed lists the files that look meant to be a Chart.yaml.
	misnamed []string
	// seen has the real paths of the folders that it has been in.
	seen map[string]bool
}

func (s *search) in(ctx context.Context, folder string) error {
	target := gitrepo.Follow(folder).Target
	if s.seen[target] {
		return nil
	}
	s.seen[target] = true
	if err := gitrepo.CheckLinks(folder); err != nil {
		return err
	}
	entries, err := os.ReadDir(folder)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		location := filepath.Join(folder, entry.Name())
		info, err := os.Stat(location)
		switch {
		case isChart(location):
			s.charts = append(s.charts, location)
		case strings.HasPrefix(entry.Name(), "."):
		case isArchive(location) && (err != nil || !info.IsDir()):
			if chart.HoldsNoChart(location) {
				s.others = append(s.others, location)
			} else {
				s.charts = append(s.charts, location)
			}
		case slices.Contains([]string{"chart.yaml", "chart.yml"}, strings.ToLower(entry.Name())) &&
			source.OnDisk(filepath.Join(folder, "templates")):
			s.misnamed = append(s.misnamed, location)
		case err != nil || !info.IsDir():
		case !entry.IsDir() && gitrepo.Ignores(ctx, folder, entry.Name()): // a link that a build has left
		default:
			if err := s.in(ctx, location); err != nil {
				return err
			}
		}
	}
	return nil
}

// chartsIn searches a folder. HoldsAny reports whether it holds something to test or to report.
func (c *Prepared) chartsIn(ctx context.Context, folder string) (charts []string, holdsAny bool, err error) {
	s := search{seen: map[string]bool{}}
	if err := s.in(ctx, folder); err != nil {
		return nil, false, err
	}
	for _, archive := range s.others {
		c.Note("%s is left out: it holds no chart.", archive)
	}
	for _, file := range s.misnamed {
		c.addUntested(filepath.Dir(file), "Helm needs a Chart.yaml, and it has a "+filepath.Base(file))
	}
	holdsAny = len(s.charts)+len(s.misnamed) > 0
	return c.withoutExcluded(s.charts), holdsAny, nil
}

package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/Masterminds/semver/v3"

	"github.com/seatrial/seatrial/harness/internal/chart"
	"github.com/seatrial/seatrial/harness/internal/chart/gitrepo"
	"github.com/seatrial/seatrial/harness/internal/chart/source"
)

// mergeBase is the word of --upgrade-from for the commit at which HEAD left the target branch.
const mergeBase = "merge-base"

func (c *Check) chooseUpgrade(ctx context.Context, s *subject) (err error) {
	if s.earlier, err = c.earlierChart(ctx, s); err != nil {
		return err
	}
	if s.earlier != nil && s.earlier.Version != s.chart.Version {
		c.note("%s: installs %s and upgrades to %s.", s.name, s.earlier.Version, s.chart.Version)
		return nil
	}
	if s.raised, err = s.chart.Raised(); err != nil {
		return err
	}
	if s.earlier == nil {
		c.note("%s: with no earlier chart from --upgrade-from, it upgrades to a copy whose version is raised to %s.", s.name, s.raised.Version)
	} else {
		c.note("%s: both charts have version %s, so Flux would not upgrade. The new one's is raised to %s.", s.name, s.chart.Version, s.raised.Version)
	}
	return nil
}

// earlierChart takes --upgrade-from for a chart on disk, else a git revision, else a version of a fetched chart, else a chart to fetch.
func (c *Check) earlierChart(ctx context.Context, s *subject) (*chart.Chart, error) {
	from := c.request.UpgradeFrom
	if from == "" {
		return nil, nil
	}
	info, statErr := os.Stat(from)
	isLocal := statErr == nil && (!info.IsDir() || isChart(from))
	var noRevision error
	if !isLocal && isChart(s.ref.Chart) {
		var repository gitrepo.Repository
		var commit string
		if repository, commit, noRevision = c.revision(ctx, s.ref.Chart, from); noRevision == nil {
			return c.chartAt(ctx, s, repository, commit)
		}
	}
	ref := source.Ref{Chart: from}
	if !isLocal && !onDisk(s.ref.Chart) {
		if _, err := semver.NewConstraint(from); err == nil {
			ref = source.Ref{Chart: s.ref.Chart, Repo: s.ref.Repo, Version: from}
		}
	}
	earlier, err := c.loadEarlier(ctx, s, ref)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, cmp.Or(noRevision, errors.New("there is no such chart"))
	case err == nil && earlier.Name != s.chart.Name && len(c.request.Charts) != 1:
		return nil, fmt.Errorf("it is the chart %s; with several charts, give a git revision", earlier.Name)
	}
	return earlier, err
}

func (c *Check) revision(ctx context.Context, folder, name string) (gitrepo.Repository, string, error) {
	repository, err := gitrepo.Around(ctx, folder)
	if err != nil {
		return repository, "", fmt.Errorf("it is no chart, and %s is in no git repository", folder)
	}
	if name == mergeBase {
		base, err := c.mergeBase(ctx, repository)
		if err == nil {
			c.note("Upgrades start from %s.", base)
		}
		return repository, base.Commit, err
	}
	if commit := repository.Commit(ctx, name); commit != "" {
		return repository, commit, nil
	}
	return repository, "", repository.Explain(ctx, errors.New("it is neither a chart nor a git revision"))
}

// chartAt is nil for a chart that the commit does not have.
func (c *Check) chartAt(ctx context.Context, s *subject, repository gitrepo.Repository, commit string) (_ *chart.Chart, err error) {
	scratch, err := c.scratchFolder()
	if err != nil {
		return nil, err
	}
	root := filepath.Join(scratch, commit)
	if os.Mkdir(root, 0o700) == nil {
		if err := repository.Export(ctx, commit, root); err != nil {
			return nil, err
		}
	}
	within, err := repository.Within(s.ref.Chart)
	if err != nil {
		return nil, err
	}
	if !isChart(filepath.Join(root, within)) {
		c.note("%s is new since %.12s.", s.name, commit)
		return nil, nil
	}
	return c.loadEarlier(ctx, s, source.Ref{Chart: filepath.Join(root, within)})
}

func (c *Check) loadEarlier(ctx context.Context, s *subject, ref source.Ref) (*chart.Chart, error) {
	earlier, err := c.loader.LoadNear(ctx, ".", ref)
	if err == nil {
		s.earlierCI, err = ciFolder(earlier, ref.Chart)
	}
	return earlier, err
}

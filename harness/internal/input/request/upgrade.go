package request

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/seatrial/seatrial/harness/internal/analysis"
	"github.com/seatrial/seatrial/harness/internal/input/gitops/checkout"
	"github.com/seatrial/seatrial/harness/internal/input/gitrepo"
	"github.com/seatrial/seatrial/harness/internal/input/source"
	"github.com/seatrial/seatrial/harness/scenario"
)

// mergeBase is the word of --upgrade-from for the commit at which HEAD left the target branch.
const mergeBase = "merge-base"

// origin is something to upgrade from.
type origin struct {
	// argument is what named it.
	argument string
	// find gives a subject its earlier chart or its obstacle. It gives neither if there is nothing to upgrade from.
	find func(*subject) error
}

// chartOrigins are those of --upgrade-from.
func (c *Prepared) chartOrigins(ctx context.Context) (origins []origin) {
	for _, from := range c.Request.UpgradeFrom {
		if count, _ := releasesWanted(from); count > 0 {
			origins = append(origins, c.latestOrigins(ctx, from, count)...)
			continue
		}
		shown := source.WithoutPassword(from)
		origins = append(origins, origin{shown, func(s *subject) error {
			if err := c.findEarlier(ctx, s, from); err != nil {
				return fmt.Errorf("--upgrade-from %s: %w", shown, err)
			}
			return nil
		}})
	}
	return origins
}

// withUpgrades gives the subject that installs the chart fresh, and then one for each earlier chart to upgrade from.
func (c *Prepared) withUpgrades(fresh *subject, origins []origin) (all []*subject, err error) {
	all = []*subject{fresh}
	if !c.Request.upgrades() {
		return all, nil
	}
	// A plan tells what this very change does, so it makes up no version.
	if !c.Request.Plans {
		if fresh.raised, err = fresh.chart.Raised(); err != nil {
			return nil, err
		}
	}
	if len(origins) == 0 && !c.Request.Plans && !c.Request.changesValues() && fresh.defined == nil { // a repository has one such note for all its releases
		c.Note("With no earlier chart from --upgrade-from, an upgrade is to a copy whose version is raised.")
	}
	for _, from := range origins {
		s := new(*fresh)
		if err := from.find(s); err != nil {
			return nil, err
		}
		if s.obstacle == nil && (s.earlier == nil || slices.ContainsFunc(all, s.installsLike) && !c.Request.Plans) {
			continue
		}
		s.nameOrigin(from.argument, all)
		all = append(all, s)
		if s.obstacle == nil && !c.Request.Plans {
			c.chooseTarget(s)
		}
	}
	if c.Request.Plans {
		return c.toPlan(all), nil
	}
	return all, nil
}

// installsLike holds if another subject starts from the same chart and the same definition or values files.
// Its runs would then be the same.
func (s *subject) installsLike(other *subject) bool {
	if other.obstacle != nil || cmp.Or(other.earlier, other.chart).Digest != s.earlier.Digest {
		return false
	}
	if d := other.defined; d != nil {
		return cmp.Or(d.earlier, d.Release).Equal(s.defined.earlier.Deployment) && (d.earlier != nil || !s.defined.changesBeside)
	}
	installed := other.earlierCI
	if other.earlier == nil {
		installed = other.ci
	}
	for name := range s.ci {
		if !bytes.Equal(s.earlierCI[name], installed[name]) {
			return false
		}
	}
	return true
}

// chooseTarget raises the chart's version only where the engine would else see nothing new.
func (c *Prepared) chooseTarget(s *subject) {
	switch d := s.defined; {
	case s.earlier.Version != s.chart.Version:
		s.raised = nil
		c.Note("%s: installs %s and upgrades to %s, beside a fresh install.", s.name, s.earlier.Version, s.chart.Version)
	case d == nil:
		c.Note("%s: both charts have version %s, so Flux would not upgrade. The new one's is raised to %s.",
			s.name, s.chart.Version, s.raised.Version)
	case s.earlier.Digest == s.chart.Digest && !reflect.DeepEqual(d.earlierValues, d.values):
		s.raised = nil
		c.Note("%s: installs %s with its earlier values, and upgrades to the new ones, beside a fresh install.", s.name, s.chart.Version)
	default:
		c.Note("%s: the chart's version is still %s. It is raised for the upgrade, which Flux might not make otherwise.",
			s.name, s.chart.Version)
	}
}

// nameOrigin prefers the earlier chart's version to the argument that gave it, unless another subject has that name.
func (s *subject) nameOrigin(argument string, others []*subject) {
	s.origin = argument
	if s.earlier != nil && !slices.ContainsFunc(others, func(other *subject) bool { return other.origin == s.earlier.Version }) {
		s.origin = s.earlier.Version
	}
}

// findEarlier takes an argument of --upgrade-from for a chart on disk, else a git revision, else a version of a fetched chart,
// else a chart to fetch. Only an argument that names nothing is an error. It sets nothing for a chart that is new since the revision.
func (c *Prepared) findEarlier(ctx context.Context, s *subject, from string) error {
	info, statErr := os.Stat(from)
	isLocal := statErr == nil && (!info.IsDir() || isChart(from))
	var noRevision error
	if !isLocal && isChartOrArchive(s.ref.Chart) {
		var repository gitrepo.Repository
		var commit string
		if repository, commit, noRevision = c.revision(ctx, s.ref.Chart, from); noRevision == nil {
			if s.earlierAs.Revision = strings.TrimPrefix(from, "refs/tags/"); from == mergeBase {
				s.earlierAs.Revision = commit
			}
			return c.findAtCommit(ctx, s, repository, commit)
		}
	}
	ref := source.Ref{Chart: from}
	s.earlierAs.Chart = from
	if !isLocal && !source.OnDisk(s.ref.Chart) {
		if _, err := semver.NewConstraint(from); err == nil {
			ref = source.Ref{Chart: s.ref.Chart, Repo: s.ref.Repo, Version: from}
			s.earlierAs = scenario.Deploy{ChartVersion: from}
		}
	}
	switch err := c.loadEarlier(ctx, s, ref); {
	case !isLocal && errors.Is(err, fs.ErrNotExist):
		return cmp.Or(noRevision, errors.New("there is no such chart"))
	case err != nil:
		return cmp.Or(context.Cause(ctx), s.obstruct(err))
	case s.earlier.Name != s.chart.Name && len(c.Request.Charts) != 1:
		return fmt.Errorf("it is the chart %s; with several charts, give a git revision", s.earlier.Name)
	}
	return nil
}

// obstruct says why the earlier chart could not be loaded. It returns a cause that must end the command.
func (s *subject) obstruct(cause error) error {
	if checkout.LeadsOut(cause) {
		return cause
	}
	s.earlier = nil
	s.obstacle = refuse(analysis.NotTested("The upgrade was not tested, because the earlier chart cannot be had: %v", cause))
	if _, unparsable := errors.AsType[*source.Unparsable](cause); unparsable {
		s.obstacle = earlierFault(cause)
	}
	return nil
}

func (c *Prepared) revision(ctx context.Context, folder, name string) (gitrepo.Repository, string, error) {
	repository, err := gitrepo.Around(ctx, folder)
	if err != nil {
		return repository, "", fmt.Errorf("it is no chart, and %s is in no git repository", folder)
	}
	// A chart in a submodule is at the commit that the superproject's revision names.
	if outer, isSubmodule := repository.Superproject(ctx); isSubmodule && (name == mergeBase || outer.Commit(ctx, name) != "") {
		repository = outer
	}
	if name == mergeBase {
		base, err := c.mergeBase(ctx, repository)
		if err == nil {
			c.Note("Upgrades start from %s.", base)
		}
		return repository, base.Commit, err
	}
	if commit := repository.Commit(ctx, name); commit != "" {
		return repository, commit, nil
	}
	return repository, "", repository.Explain(ctx, errors.New("it is neither a chart nor a git revision"))
}

func (c *Prepared) findAtCommit(ctx context.Context, s *subject, repository gitrepo.Repository, commit string) error {
	scratch, err := c.scratchFolder()
	if err != nil {
		return err
	}
	root := filepath.Join(scratch, commit)
	if os.Mkdir(root, 0o700) == nil {
		if err := repository.Export(ctx, commit, root); err != nil {
			// Half a revision would make the next chart look new.
			return cmp.Or(context.Cause(ctx), os.RemoveAll(root), s.obstruct(err))
		}
	}
	within, err := repository.Within(s.ref.Chart)
	if err != nil {
		return err
	}
	folder := filepath.Join(root, within)
	switch {
	case gitrepo.InAbsentSubmodule(folder):
		return s.obstruct(errors.New("its submodule lacks the commit that the revision names: fetch it there"))
	case !isChartOrArchive(folder) && gitrepo.CheckLinks(folder) == nil:
		c.Note("%s is new since %.12s.", s.name, commit)
		return nil
	}
	if err := c.loadEarlier(ctx, s, source.Ref{Chart: folder}); err != nil {
		return cmp.Or(context.Cause(ctx), s.obstruct(err))
	}
	return nil
}

func (c *Prepared) loadEarlier(ctx context.Context, s *subject, ref source.Ref) (err error) {
	if s.earlier, err = c.loader.LoadNear(ctx, ".", ref); err == nil {
		s.earlierCI, err = ciFolder(s.earlier, ref.Chart)
	}
	return err
}

package request

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/seatrial/seatrial/harness/internal/input/gitops"
	"github.com/seatrial/seatrial/harness/internal/input/gitops/checkout"
	"github.com/seatrial/seatrial/harness/internal/input/gitops/release"
	"github.com/seatrial/seatrial/harness/internal/input/gitrepo"
	"github.com/seatrial/seatrial/harness/internal/input/source"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/memo"
	"github.com/seatrial/seatrial/harness/timeline"
)

// past is the repository at the commit from which releases are upgraded.
type past struct {
	// argument is what named the commit, and name says which it is.
	argument, name string
	releases       map[string]*release.Release
	// root and earlierRoot are those of the working tree and of the commit's files.
	root, earlierRoot string
	// changed lists the files of git's working tree that differ from it.
	git          gitrepo.Repository
	changed      []string
	changedFiles map[string]bool
	// byName has the releases by their names and definitions.
	byName map[string]*release.Release
	// appliedNow finds what the working tree has in the place of an object of the commit.
	appliedNow release.Applied
	// hasStray is the working tree's HasStray for the changed files.
	hasStray func() bool
	beside   memo.Map[[2]*release.Neighbors, map[string][]timeline.Ref]
}

// readPast reads each commit of --upgrade-from, or else the merge base for --changed. It gives nil without either flag.
func (c *Prepared) readPast(ctx context.Context, repo repository, present *gitops.Found) (pasts []*past, err error) {
	commits, flagOf := c.Request.UpgradeFrom, func(from string) string { return "--upgrade-from " + source.WithoutPassword(from) }
	if len(commits) == 0 && c.Request.Changed {
		commits, flagOf = []string{mergeBase}, func(string) string { return map[bool]string{false: "--changed", true: "--gitops"}[c.Request.Plans] }
	}
	for _, from := range commits {
		p, err := c.readCommit(ctx, repo, from, flagOf(from))
		if err != nil {
			return nil, err
		}
		p.hasStray = sync.OnceValue(func() bool { return present.HasStray(repo.workspace, slices.Collect(maps.Keys(p.changedFiles))) })
		p.appliedNow, pasts = appliedIn(present.Applied), append(pasts, p)
	}
	return pasts, nil
}

func (c *Prepared) readCommit(ctx context.Context, repo repository, from, flag string) (*past, error) {
	if repo.git.Root == "" {
		return nil, fmt.Errorf("%s: %s is in no git repository", flag, c.Request.GitOps.Path)
	}
	commit, name := repo.git.Commit(ctx, from), from
	if from == mergeBase {
		base, err := c.mergeBase(ctx, repo.git)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", flag, err)
		}
		commit, name = base.Commit, base.String()
	} else if commit == "" {
		return nil, fmt.Errorf("%s: %w", flag, repo.git.Explain(ctx, errors.New("with --gitops it must be a git revision, or merge-base")))
	}
	p, err := repo.at(ctx, commit)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", flag, err)
	}
	p.argument, p.name = from, name
	return p, nil
}

func (r repository) at(ctx context.Context, commit string) (p *past, err error) {
	now := r.workspace
	p = &past{releases: map[string]*release.Release{}, byName: map[string]*release.Release{}, changedFiles: map[string]bool{}, root: now.Root, git: r.git}
	if p.earlierRoot, err = now.Temp(); err != nil {
		return nil, err
	}
	if err := r.git.Export(ctx, commit, p.earlierRoot); err != nil {
		return nil, err
	}
	if p.changed, err = r.git.Changed(ctx, commit); err != nil {
		return nil, err
	}
	for _, file := range p.changed {
		p.changedFiles[filepath.Join(p.root, file)] = true
	}
	then := &checkout.Workspace{Root: p.earlierRoot, Pins: now.Pins, Remotes: now.Remotes, Fetch: now.Fetch, Scratch: now.Scratch, Mapped: map[string]string{}}
	for name, folder := range now.Mapped {
		then.Mapped[name] = p.place(folder)
	}
	options := r.options
	options.Path, options.Values = p.place(options.Path), nil
	for _, file := range r.options.Values {
		options.Values = append(options.Values, p.place(file))
	}
	if !checkout.Within(p.earlierRoot, options.Path) {
		return p, nil // the path is new
	}
	found, err := gitops.Read(ctx, then, options)
	if err != nil && !errors.Is(err, gitops.ErrNothing) {
		return nil, err
	}
	for _, earlier := range found.Releases {
		p.releases[earlier.Key], p.byName[earlier.Name+" "+earlier.Definition.ID()] = earlier, earlier
	}
	return p, nil
}

// place is the commit's copy of a file or a folder, if it has one.
func (p *past) place(path string) string {
	within, err := filepath.Rel(p.root, path)
	if err != nil || !filepath.IsLocal(within) {
		return path
	}
	earlier := filepath.Join(p.earlierRoot, within)
	// A submodule is an empty folder there.
	if entries, err := os.ReadDir(earlier); len(entries) == 0 && err == nil || !source.OnDisk(earlier) {
		return path
	}
	return earlier
}

// of gives a release as it was, and nil for a new one. One whose definition has moved is known by its name.
func (p *past) of(r *release.Release) *release.Release {
	return cmp.Or(p.releases[r.Key], p.byName[r.Name+" "+r.Definition.ID()])
}

// changedReleases goes by what the definitions resolve to, so that a changed patch or variable counts and a changed comment does not.
func (c *Prepared) changedReleases(ctx context.Context, releases []*release.Release, retired []retirement, pasts []*past) (kept []*release.Release) {
	names := lists.Map(retired, func(r retirement) string { return r.Name })
	var unresolved []string
	commits := lists.Map(pasts, func(p *past) string { return p.name })
	for _, r := range releases {
		switch {
		case slices.ContainsFunc(pasts, func(p *past) bool { return c.differs(ctx, r, p) }):
			kept, names = append(kept, r), append(names, r.Name)
		case r.Problem != nil:
			unresolved = append(unresolved, r.Name)
		}
	}
	c.Note("%s changed since %s.", cmp.Or(strings.Join(lists.Unique(names), ", "), "No release has"), strings.Join(commits, " or "))
	if len(unresolved) > 0 {
		c.Note("Warning: left out, since no change was seen, and not resolved either: %s. lint --gitops without --changed gives the reasons.",
			strings.Join(unresolved, ", "))
	}
	return kept
}

func (c *Prepared) differs(ctx context.Context, r *release.Release, p *past) bool {
	earlier := p.of(r)
	switch {
	case earlier == nil || (r.Problem == nil) != (earlier.Problem == nil):
		return true
	case r.Problem != nil:
		// What it would resolve to is not known, so any file that it may read counts.
		d := r.Definition
		places := []string{d.File}
		for _, written := range []string{d.Text("spec", "path"), d.Text("spec", "source", "path")} {
			// The root of another source says nothing of this one.
			if place := filepath.Join(p.root, written); written != "" && (place != p.root || !gitops.IsElsewhere(r)) {
				places = append(places, place)
			}
		}
		return r.Problem.Error() != earlier.Problem.Error() || !reflect.DeepEqual(d.Object, earlier.Definition.Object) ||
			p.git.Touches(p.changed, places) || d.GetKind() != "HelmRelease" && !gitops.IsElsewhere(r) && p.hasStray()
	case !r.Equal(earlier.Deployment), !enforcesAlike(r, earlier), earlier.IsReplacedBy(r), c.changesBeside(ctx, r, earlier, p):
		return true
	case !r.Chart.IsOnDisk(), r.Chart.Ref == earlier.Chart.Ref && r.Chart.Revision != "":
		return false
	case checkout.Within(p.root, r.Chart.Ref.Chart):
		return p.git.Touches(p.changed, source.Inputs(r.Chart.Ref.Chart))
	}
	// It is in another folder, a clone or an artifact, which git knows nothing of.
	now, nowErr := c.loader.LoadNear(ctx, ".", r.Chart.Ref)
	then, thenErr := c.loader.LoadNear(ctx, ".", earlier.Chart.Ref)
	return nowErr != nil || thenErr != nil || now.Digest != then.Digest
}

// releaseOrigins are the commits at which a repository may have defined a release.
func (c *Prepared) releaseOrigins(ctx context.Context, pasts []*past) (origins []origin) {
	for _, p := range pasts {
		origins = append(origins, origin{p.argument, func(s *subject) error { return c.findEarlierRelease(ctx, s, p) }})
	}
	return origins
}

// whyNoUpgrade is empty if a release of the earlier definition can exist, and would be upgraded to the present one.
func (c *Prepared) whyNoUpgrade(earlier, present *release.Release) string {
	switch {
	case earlier == nil:
		return "it is new"
	case earlier.Problem != nil:
		return "its earlier definition cannot be resolved"
	case earlier.IsReplacedBy(present):
		return "its name, its namespace or its chart has changed, which makes it another release"
	case earlier.ReleaseName != present.ReleaseName && c.Request.OnCluster:
		return "its releaseName has changed, which only lint and plan can follow"
	}
	return ""
}

func (c *Prepared) findEarlierRelease(ctx context.Context, s *subject, p *past) error {
	d := new(*s.defined) // the fresh subject keeps its own
	s.defined, d.charts = d, maps.Clone(d.charts)
	earlier := p.of(d.Release)
	if reason := c.whyNoUpgrade(earlier, d.Release); reason != "" {
		c.Note("%s: %s, so there is nothing to upgrade from.", s.name, reason)
		return nil
	}
	loaded, err := earlier.Load(ctx, c.loader)
	if err != nil {
		return s.obstruct(err)
	}
	s.earlier, d.earlier, d.earlierValues = loaded.Chart, earlier, loaded.Values
	d.secrets, d.beside = slices.Concat(d.secrets, earlier.Secrets), maps.Clone(d.beside)
	if d.past, d.changesBeside = p, c.changesBeside(ctx, d.Release, earlier, p); s.earlier.Digest != s.chart.Digest {
		d.changedAt = p.changedLine(d.workspace, d.Release, choosesChart)
	}
	return nil
}

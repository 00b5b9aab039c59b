package request

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/engine/registry"
	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/internal/input/gitops"
	"github.com/seatrial/seatrial/harness/internal/input/gitops/argocd"
	"github.com/seatrial/seatrial/harness/internal/input/gitops/checkout"
	"github.com/seatrial/seatrial/harness/internal/input/gitops/release"
	"github.com/seatrial/seatrial/harness/internal/input/gitrepo"
	"github.com/seatrial/seatrial/harness/internal/input/source"
	"github.com/seatrial/seatrial/harness/internal/input/trial"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/redact"
)

// repository is what --gitops names.
type repository struct {
	workspace *checkout.Workspace
	options   gitops.Options
	// git has no Root if the path is in no git repository.
	git gitrepo.Repository
}

// addGitOps adds the trials of each release that --gitops, --only and --changed choose. It fetches no other release's chart.
func (c *Prepared) addGitOps(ctx context.Context) error {
	repo, err := c.openRepository(ctx)
	if err != nil {
		return err
	}
	found, err := gitops.Read(ctx, repo.workspace, repo.options)
	if found != nil {
		for _, text := range found.Notes {
			c.Note("%s", text)
		}
	}
	// A change may have taken the last release away.
	readErr := err
	if err != nil && (!errors.Is(err, gitops.ErrNothing) || !c.Request.Changed && len(c.Request.UpgradeFrom) == 0) {
		return fmt.Errorf("--gitops %s: %w", c.Request.GitOps.Path, err)
	}
	for _, r := range found.Releases {
		c.repositorySecrets = append(c.repositorySecrets, r.Secrets...)
	}
	pasts, err := c.readPast(ctx, repo, found)
	if err != nil {
		return err
	}
	if readErr != nil && !slices.ContainsFunc(pasts, func(p *past) bool { return len(p.releases) > 0 }) {
		return fmt.Errorf("--gitops %s: %w", c.Request.GitOps.Path, readErr)
	}
	found.Releases = withoutOrphans(found.Releases, pasts)
	retired := c.retirements(found.Releases, pasts)
	chosen, err := c.only(slices.Concat(found.Releases, lists.Map(retired, func(r retirement) *release.Release { return r.Release })))
	if err != nil {
		return err
	}
	retired = lists.Filter(retired, func(r retirement) bool { return chosen[r.Release] })
	releases := lists.Filter(found.Releases, func(r *release.Release) bool { return chosen[r] })
	c.loaded = map[*release.Release]func() (release.Loaded, error){}
	if c.Request.Changed {
		releases = c.changedReleases(ctx, releases, retired, pasts)
	}
	if len(releases) > 0 && pasts == nil && c.Request.upgrades() {
		c.Note("With no --changed or --upgrade-from, each release upgrades to a copy of its chart whose version is raised.")
	}
	c.offered = sync.OnceValue(func() []offer { return c.offers(ctx, repo, found, releases) })
	for _, r := range retired {
		c.addRetirement(ctx, repo, r)
	}
	for _, r := range releases {
		if c.addRelease(ctx, repo, r, pasts); ctx.Err() != nil {
			return context.Cause(ctx)
		}
	}
	return context.Cause(ctx)
}

func (c *Prepared) openRepository(ctx context.Context) (repo repository, err error) {
	given := c.Request.GitOps
	w := new(checkout.Workspace)
	if given.Fetch {
		w.Fetch = &checkout.Fetcher{Loader: c.loader, Offline: c.Request.Offline}
	}
	options := gitops.Options{Vars: map[string]string{}, ArgoCD: argocd.Options{Loader: c.loader, Capabilities: c.Cluster.Capabilities}}
	options.ArgoCD.Sees = func(settings chart.Settings, cluster chart.Capabilities) chart.Capabilities {
		return registry.Sees(engine.ID{Family: engine.ArgoCD}, settings, cluster)
	}
	if options.Path, err = realPath(given.Path); err != nil {
		return repo, fmt.Errorf("--gitops %s: %w", given.Path, err)
	}
	var varsErr, foldersErr error
	c.variables, varsErr = given.variables()
	w.Mapped, foldersErr = given.folders()
	if err := errors.Join(varsErr, foldersErr); err != nil {
		return repo, err
	}
	for _, v := range c.variables {
		options.Vars[v.name] = v.value
	}
	for _, name := range given.Values {
		file, err := realPath(name)
		if err != nil {
			return repo, fmt.Errorf("--gitops-values %s: %w", name, err)
		}
		options.Values = append(options.Values, file)
	}
	if repo.git, err = gitrepo.Around(ctx, options.Path); err == nil {
		w.Root, w.Remotes, w.Pins = repo.git.Root, repo.git.Remotes(ctx), &checkout.Pins{Git: repo.git}
	} else {
		w.Root = gitops.RootOf(ctx, options.Path)
	}
	if w.Scratch, err = c.scratchFolder(); err != nil {
		return repo, err
	}
	if given.Cluster != "" {
		if options.ArgoCD.Cluster, err = argocd.ReadCluster(w, given.Cluster); err != nil {
			return repo, fmt.Errorf("--gitops-cluster %s: %w", given.Cluster, err)
		}
	}
	repo.workspace, repo.options = w, options
	return repo, nil
}

// only applies --only now, and not again. Else a release that --changed leaves out would pass for a mistyped name.
func (c *Prepared) only(releases []*release.Release) (map[*release.Release]bool, error) {
	named, err := trial.Narrow(c.Options.Only, releases, func(r *release.Release) []string { return []string{r.Name} })
	if slices.ContainsFunc(c.Options.Only, func(name string) bool { return strings.ContainsAny(name, "*?[") }) {
		named = append(named, lists.Filter(releases, hidesNames)...)
	}
	chosen := map[*release.Release]bool{}
	for _, r := range named {
		chosen[r] = true
	}
	c.Options.Only = nil
	return chosen, err
}

// hidesNames holds for a definition with a mistake, if the names of its releases are not its own. A pattern might have matched them.
func hidesNames(r *release.Release) bool {
	kind := r.Definition.GetKind()
	return checkout.IsMistake(r.Problem) && (kind == "" || kind == "Kustomization" || kind == "ApplicationSet")
}

// variable spells an argument of --gitops-var for a command that makes a run again. A value that may be secret goes into a private file.
func (m *mover) variable(v variable) string {
	feedsSecret := slices.ContainsFunc(m.secretInputs(), func(input chart.Scalar) bool { return strings.Contains(input.Text, v.value) })
	hidden := feedsSecret || m.isSecret(v.value) || slices.Contains(m.repositorySecrets, v.value) ||
		source.WithoutPassword(v.value) != v.value || redact.NamesCredential(v.name) || strings.ContainsFunc(v.value, unicode.IsControl)
	if file, isFile := strings.CutPrefix(v.written, "@"); isFile && !canBeReadAgain(file) || !isFile && hidden {
		return "@" + m.save([]byte(v.name+"="+v.value+"\n"))
	}
	return v.written
}

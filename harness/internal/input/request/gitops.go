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
	if err != nil {
		return fmt.Errorf("--gitops %s: %w", c.Request.GitOps.Path, err)
	}
	for _, r := range found.Releases {
		c.repositorySecrets = append(c.repositorySecrets, r.Secrets...)
	}
	releases, err := c.only(found.Releases)
	if err != nil {
		return err
	}
	past, err := c.readPast(ctx, repo)
	if err != nil {
		return err
	}
	if c.Request.Changed {
		releases = c.changedReleases(ctx, releases, past)
		c.noteRemoved(found.Releases, past)
	}
	if len(releases) > 0 && past == nil && c.Request.upgrades() {
		c.Note("With no --changed or --upgrade-from, each release upgrades to a copy of its chart whose version is raised.")
	}
	c.loaded = map[*release.Release]func() (release.Loaded, error){}
	c.offered = sync.OnceValue(func() []offeredCRD { return c.offeredCRDs(ctx, repo, found, releases) })
	for _, r := range releases {
		if c.addRelease(ctx, repo, r, past); ctx.Err() != nil {
			return context.Cause(ctx)
		}
	}
	return nil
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
		w.Root, w.Remotes = repo.git.Root, repo.git.Remotes(ctx)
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
func (c *Prepared) only(releases []*release.Release) ([]*release.Release, error) {
	chosen, err := trial.Narrow(c.Options.Only, releases, func(r *release.Release) []string { return []string{r.Name} })
	hasPattern := slices.ContainsFunc(c.Options.Only, func(name string) bool { return strings.ContainsAny(name, "*?[") })
	c.Options.Only = nil
	return slices.DeleteFunc(slices.Clone(releases), func(r *release.Release) bool {
		return !slices.Contains(chosen, r) && (!hasPattern || !hidesNames(r))
	}), err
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

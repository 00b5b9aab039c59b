// Package gitops finds the Helm releases that a repository of Flux or Argo CD objects defines.
package gitops

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/input/gitops/argocd"
	"github.com/seatrial/seatrial/harness/internal/input/gitops/checkout"
	"github.com/seatrial/seatrial/harness/internal/input/gitops/flux"
	"github.com/seatrial/seatrial/harness/internal/input/gitops/release"
	"github.com/seatrial/seatrial/harness/internal/lists"
)

// Options say what to read, and what the repository does not say.
type Options struct {
	// Path is a file or a folder in the workspace's repository.
	Path string
	// Values are files for a Path that is a chart of Applications.
	Values []string
	Vars   map[string]string
	ArgoCD argocd.Options
}

// Found is what a repository defines.
type Found struct {
	// Releases include the definitions that could not be resolved.
	Releases []*release.Release
	// Others are the releases that the path takes no part in.
	Others []*release.Release
	// Applied are all objects that the entry points lead to.
	Applied []checkout.Object
	// Used marks the files that they read on the way.
	Used map[string]bool
	// CRDFiles are the files outside charts that seem to hold a CRD, whether or not anything applies them.
	CRDFiles []string
	Notes    []string
}

// ErrNothing is the error for a path that defines no release.
var ErrNothing = errors.New("it defines no HelmRelease, and no Application with a Helm chart")

type reader struct {
	Options
	workspace *checkout.Workspace
	index     *index
}

// outcome is what one entry point leads to.
type outcome struct {
	entry    *entry
	releases []*release.Release
	applied  []checkout.Object
	checkout.Record
}

// Read follows the repository from its entry points, and keeps the releases that Path takes part in defining.
// A definition that cannot be resolved is no error: it becomes a release with a Problem.
func Read(ctx context.Context, w *checkout.Workspace, options Options) (*Found, error) {
	r := &reader{Options: options, workspace: w}
	var err error
	if r.index, err = scan(ctx, w, options.Path); err != nil {
		return nil, err
	}
	entries := r.index.leadingTo(options.Path)
	if at := slices.IndexFunc(entries, func(e *entry) bool { return e.kind == chartEntry && e.folder == options.Path }); at >= 0 {
		entries = entries[at : at+1]
	} else if len(options.Values) > 0 {
		return nil, errors.New("--gitops-values is for a chart whose templates are Applications, and this is none")
	}
	outcomes, leftOut := r.follow(ctx, entries, true)
	found := r.collect(outcomes)
	if !slices.ContainsFunc(found.Releases, r.index.concerns(r.Path)) {
		// Nothing applies the path, or what would has failed, so it stands by itself.
		var own []outcome
		own, leftOut = r.follow(ctx, r.index.within(options.Path), false)
		above := found
		found = r.collect(slices.Concat(r.failures(outcomes, own), own))
		found.Applied = append(found.Applied, above.Applied...)
		maps.Copy(found.Used, above.Used)
	}
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	if leftOut = slices.DeleteFunc(leftOut, func(file string) bool { return !checkout.Within(options.Path, file) }); len(leftOut) > 0 {
		found.Notes = append(found.Notes, fmt.Sprintf("Nothing applies %s, so no release is taken from there. To check one, name it with --gitops.", r.list(leftOut)))
	}
	if len(found.Releases) == 0 {
		return found, ErrNothing
	}
	return found, nil
}

// failures keeps of the outcomes only the definitions that hide the path, and whose problems are not told by the later ones.
func (r *reader) failures(outcomes, later []outcome) (kept []outcome) {
	for _, made := range outcomes {
		releases := slices.DeleteFunc(slices.Clone(made.releases), func(one *release.Release) bool {
			return !r.index.hides(one, r.Path) || slices.ContainsFunc(later, func(other outcome) bool { return tells(other.releases, one.Problem) })
		})
		kept = append(kept, outcome{entry: made.entry, releases: releases})
	}
	return kept
}

// tells reports whether one of the releases fails for a problem.
func tells(releases []*release.Release, problem error) bool {
	return slices.ContainsFunc(releases, func(one *release.Release) bool {
		return one.Problem != nil && strings.Contains(one.Problem.Error(), problem.Error())
	})
}

// follow resolves each entry point that no other applies. It gives apart the files that look like parts of another, and that nothing applies.
func (r *reader) follow(ctx context.Context, entries []*entry, skipsParts bool) (outcomes []outcome, leftOut []string) {
	usedBy := func(others []outcome, file string) bool {
		return slices.ContainsFunc(others, func(o outcome) bool { return o.Used[file] })
	}
	var parts []string
	for _, e := range entries {
		unused := slices.DeleteFunc(slices.Clone(e.files), func(file string) bool { return usedBy(outcomes, file) })
		if len(unused) == 0 || ctx.Err() != nil {
			continue
		}
		if skipsParts && r.isPart(e, outcomes) {
			parts = append(parts, unused...)
			continue
		}
		made := r.resolve(ctx, e, unused)
		outcomes = slices.DeleteFunc(outcomes, func(earlier outcome) bool {
			return !slices.ContainsFunc(earlier.entry.files, func(file string) bool { return !made.Used[file] })
		})
		outcomes = append(outcomes, made)
	}
	return outcomes, slices.DeleteFunc(parts, func(file string) bool { return usedBy(outcomes, file) })
}

// isPart holds for what cannot be meant as an entry point, in a repository that has one:
// a file that its folder's kustomization leaves out, or Flux objects that need a Kustomization above them.
func (r *reader) isPart(e *entry, earlier []outcome) bool {
	// One that only leads out of the repository is no cluster's entry point.
	leadsIn := func(one *release.Release) bool { return !errors.Is(one.Problem, flux.ErrNotDownloaded) }
	earlier = lists.Filter(earlier, func(o outcome) bool { return len(o.releases) == 0 || slices.ContainsFunc(o.releases, leadsIn) })
	if !slices.ContainsFunc(earlier, func(o outcome) bool { return len(o.releases) > 0 }) {
		return false
	}
	for folder := e.folder; checkout.Within(r.workspace.Root, folder) && folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		file := checkout.KustomizationIn(folder)
		if e.isFlux && file != "" && slices.ContainsFunc(earlier, func(o outcome) bool { return o.Used[file] }) {
			return true
		}
	}
	// A file with a mistake may be a whole cluster's entry point.
	broken := slices.ContainsFunc(e.reads, func(file string) bool { return r.index.broken[file] })
	return e.isFlux && !e.standsAlone && !broken && slices.ContainsFunc(earlier, func(o outcome) bool { return o.entry.isFlux && o.entry.standsAlone })
}

func (r *reader) resolve(ctx context.Context, e *entry, files []string) outcome {
	made, w := outcome{entry: e}, r.workspace
	objects, problems := r.objects(ctx, e, files)
	for i := range objects {
		objects[i].Entry = w.Show(e.folder)
	}
	fluxOptions := flux.Options{Vars: r.Vars, Gates: r.index.gates, Unapplied: r.index.unapplied(e)}
	ofFlux, byFlux := flux.Resolve(ctx, w, objects, fluxOptions)
	fluxOptions.ByArgoCD = true
	ofArgoCD, byArgoCD, generated := argocd.Resolve(ctx, w, byFlux, r.ArgoCD)
	ofBoth, byBoth := flux.Resolve(ctx, w, byArgoCD, fluxOptions)
	made.releases, made.applied = slices.Concat(problems, ofFlux, ofArgoCD, ofBoth), slices.Concat(byFlux, byBoth, generated)
	for _, one := range made.releases {
		r.index.addStrayNamespace(one, e)
	}
	// No resolver has looked at a misspelt kind, or at a source that nothing refers to.
	for _, object := range slices.Concat(byFlux, byBoth) {
		if kind := object.Meant(); isOfATool(kind) && (!kind.LeadsToReleases() || !object.Is(kind.Group, kind.Name)) {
			if err := w.Check(object); err != nil && !tells(made.releases, err) {
				made.releases = append(made.releases, release.Unresolved(toolOf(kind.IsFlux()), object, err))
			}
		}
	}
	for _, object := range byBoth {
		isSame := func(other checkout.Object) bool { return other.String() == object.String() }
		if argocd.Defines(object) && !slices.ContainsFunc(byArgoCD, isSame) && !slices.ContainsFunc(byFlux, isSame) {
			w.Omit(object, "", "Flux applies %s for Argo CD, and seatrial does not follow it back: name %s with --gitops", object, w.Show(object.File))
		}
	}
	if e.kind == chartEntry && len(r.Values) == 0 && slices.ContainsFunc(ofArgoCD, func(one *release.Release) bool { return one.Problem != nil }) {
		w.Note("The chart %s is rendered with its default values. To give it others, name it with --gitops, and add --gitops-values FILE.", w.Show(e.folder))
	}
	made.Record = w.Take()
	for _, omission := range made.Omissions {
		left := release.Unresolved(toolOf(e.isFlux), omission.Definition, omission.Reason)
		left.Part, made.releases = omission.Part, append(made.releases, left)
	}
	return made
}

func toolOf(isFlux bool) release.Tool {
	if isFlux {
		return release.Flux
	}
	return release.ArgoCD
}

// objects are those that applying an entry point by hand would give.
func (r *reader) objects(ctx context.Context, e *entry, files []string) (objects []checkout.Object, problems []*release.Release) {
	w := r.workspace
	fail := func(file string, err error) {
		problems = append(problems, release.Unresolved(toolOf(e.isFlux), checkout.FileObject(file, nil), err))
	}
	switch e.kind {
	case kustomizeEntry:
		built, err := w.Build(checkout.Build{Root: w.Root, Folder: e.folder})
		if err != nil {
			fail(files[0], err)
			for _, file := range e.reads {
				w.Use(file) // or else what it patches would be taken as it is
			}
		}
		for _, made := range built {
			objects = append(objects, made.Object)
		}
	case chartEntry:
		var err error
		if objects, err = r.render(ctx, e); err != nil {
			fail(files[0], fmt.Errorf("%w; to give it values, name it with --gitops, and add --gitops-values FILE", err))
		}
	default:
		for _, file := range slices.Concat(files, e.beside) {
			found, _, err := w.Read(file)
			if objects = append(objects, found...); err != nil && slices.Contains(files, file) {
				fail(file, err)
			}
		}
	}
	return objects, problems
}

func (r *reader) render(ctx context.Context, e *entry) (objects []checkout.Object, err error) {
	d := release.Deployment{ReleaseName: filepath.Base(e.folder)}
	if d.Chart, err = release.OnDisk(r.workspace, e.folder, "."); err != nil {
		return nil, err
	}
	for _, file := range r.Values {
		layer, err := release.ReadValues(r.workspace, file)
		if err != nil {
			return nil, err
		}
		d.Values = append(d.Values, layer)
	}
	objects, _, err = r.ArgoCD.Render(ctx, d, checkout.FileObject(e.files[0], nil))
	return objects, err
}

// collect keeps the releases that concern the path, and names them.
func (r *reader) collect(outcomes []outcome) *Found {
	found, concerns := &Found{CRDFiles: r.index.crdFiles, Used: map[string]bool{}}, r.index.concerns(r.Path)
	entries := map[*release.Release]string{}
	for _, made := range outcomes {
		for _, one := range made.releases {
			entries[one] = r.workspace.Show(made.entry.folder)
		}
		maps.Copy(found.Used, made.Used)
		isOwn := func(one *release.Release) bool { return concerns(one) || r.index.hides(one, r.Path) }
		own := lists.Filter(made.releases, isOwn)
		found.Releases, found.Applied = append(found.Releases, own...), append(found.Applied, made.applied...)
		found.Others = append(found.Others, lists.Filter(made.releases, func(one *release.Release) bool { return !isOwn(one) })...)
		// The notes of a whole cluster would bury those of one application.
		if len(own) > 0 && len(own) == len(made.releases) || checkout.Within(r.Path, made.entry.folder) {
			found.Notes = append(found.Notes, made.Notes...)
		}
	}
	name(found.Releases, entries)
	for one := range maps.Keys(entries) {
		if one.Name == "" {
			one.Name = one.Definition.GetName() // another release may depend on it
		}
	}
	return found
}

// list names the first few files.
func (r *reader) list(files []string) string {
	const most = 3
	text := strings.Join(lists.Map(files[:min(len(files), most)], r.workspace.Show), ", ")
	if len(files) > most {
		text += fmt.Sprintf(" and %d more", len(files)-most)
	}
	return text
}

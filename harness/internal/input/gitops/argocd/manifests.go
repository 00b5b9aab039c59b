package argocd

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gobwas/glob"

	"github.com/seatrial/seatrial/harness/internal/input/argoapi"
	"github.com/seatrial/seatrial/harness/internal/input/gitops/checkout"
)

var errPlugin = errors.New("a config management plugin renders its chart, and seatrial runs no plugin")

// manifests gives the objects of a source that Helm does not render.
func (r *resolver) manifests(ctx context.Context, s diskSource, tool string) (objects []checkout.Object, err error) {
	w, definition := r.workspace, s.app.definition
	w.OmitIfEmpty(definition, s.folder)
	switch hasKustomization := checkout.KustomizationIn(s.folder) != ""; {
	case tool == byPlugin && checkout.IsChart(s.folder):
		return nil, errPlugin
	case tool == byPlugin && hasKustomization:
		// Such a plugin is mostly there to give kustomize --enable-helm.
		closure := w.Closure(s.root, s.folder)
		for _, inflated := range r.inflatedCharts(s, closure.Files) {
			inflated.Notes = append(inflated.Notes, "a config management plugin builds it, and seatrial runs no plugin")
			r.releases = append(r.releases, inflated)
		}
		return nil, closure.Mistake
	case tool == byPlugin:
		w.Omit(definition, tool, "a config management plugin renders %s, and seatrial runs no plugin", w.Show(s.folder))
		return nil, nil
	case tool == byKustomize && hasKustomization:
		objects, err = r.kustomize(s)
	case tool == byKustomize:
		return nil, fmt.Errorf("%s has no kustomization.yaml", w.Show(s.folder))
	case checkout.IsChart(s.folder) && s.from.Directory.Include == "":
		w.Omit(definition, tool, "%s has a directory option, so Argo CD takes the chart %s for plain manifests", definition, w.Show(s.folder))
		return nil, nil
	default:
		objects, err = r.directory(ctx, s.app, s.from.Directory, s.folder)
		if _, noTemplates := os.Stat(filepath.Join(s.folder, "templates")); noTemplates == nil && !checkout.IsChart(s.folder) && len(objects) == 0 && s.from.Ref == "" {
			w.Omit(definition, tool, "%s has templates and no Chart.yaml, so %s applies nothing", w.Show(s.folder), definition)
		}
	}
	for i := range objects {
		if objects[i].GetNamespace() == "" {
			objects[i].SetNamespace(s.app.Destination.Namespace)
		}
	}
	r.objects = append(r.objects, objects...)
	return objects, err
}

func (r *resolver) directory(ctx context.Context, app application, options *argoapi.Directory, folder string) (objects []checkout.Object, err error) {
	if options == nil {
		options = &argoapi.Directory{}
	}
	include, includeErr := glob.Compile(options.Include)
	exclude, excludeErr := glob.Compile(options.Exclude)
	if err := errors.Join(includeErr, excludeErr); err != nil {
		return nil, fmt.Errorf("directory: %w", err)
	}
	err = checkout.Walk(ctx, folder, func(file string, isFolder bool) error {
		name := filepath.ToSlash(strings.TrimPrefix(file, folder+string(filepath.Separator)))
		switch {
		case isFolder && !options.Recurse:
			return fs.SkipDir
		case isFolder, options.Include != "" && !include.Match(name), options.Exclude != "" && exclude.Match(name):
			return nil
		case filepath.Ext(file) == ".jsonnet":
			r.workspace.Omit(app.definition, "jsonnet", "seatrial does not evaluate the Jsonnet in %s", r.workspace.Show(folder))
			return nil
		case !checkout.IsYAML(file) && filepath.Ext(file) != ".json":
			return nil
		}
		r.workspace.Use(file)
		if bytes.Contains(r.workspace.Raw(file), []byte("+argocd:skip-file-rendering")) {
			return nil
		}
		found, _, err := r.workspace.Read(file)
		if checkout.LeadsOut(err) || err != nil && len(r.workspace.Mentions(file)) > 0 {
			r.fail(checkout.FileObject(file, app.definition.Below()), err)
		}
		for _, object := range found {
			object.Trail = app.definition.Below()
			objects = append(objects, object)
		}
		return nil
	})
	return objects, err
}

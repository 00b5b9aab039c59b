package argocd

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/gobwas/glob"

	"github.com/seatrial/seatrial/harness/internal/config/gitops/checkout"
)

// directory is the options of a source of plain manifests.
type directory struct {
	Recurse bool   `json:"recurse"`
	Include string `json:"include"`
	Exclude string `json:"exclude"`
}

// manifests gives the objects of a source that is not a chart. Its mistakes matter only if it may define releases.
func (r *resolver) manifests(ctx context.Context, app application, from appSource, root, folder string) (objects []checkout.Object, err error) {
	w, kustomization := r.workspace, checkout.KustomizationIn(folder)
	switch {
	case from.Plugin != nil && checkout.IsChart(folder):
		return nil, errors.New("a config management plugin renders its chart, and seatrial runs no plugin")
	case from.Plugin != nil && kustomization != "":
		// Such a plugin is mostly there to give kustomize --enable-helm.
		for _, inflated := range r.inflatedCharts(app, root, w.Closure(root, folder)) {
			inflated.Notes = append(inflated.Notes, "a config management plugin builds it, and seatrial runs no plugin")
			r.releases = append(r.releases, inflated)
		}
		return nil, nil
	case from.Plugin != nil:
		return nil, nil
	case kustomization != "" && from.Directory == nil:
		objects, err = r.kustomize(app, from, root, folder)
	default:
		objects, err = r.directory(ctx, app, from.Directory, folder)
	}
	for i := range objects {
		if objects[i].GetNamespace() == "" {
			objects[i].SetNamespace(app.Destination.Namespace)
		}
	}
	if err == nil {
		r.objects = append(r.objects, objects...)
	} else {
		err = errors.New(w.Shorten(err.Error()))
	}
	return objects, err
}

func (r *resolver) directory(ctx context.Context, app application, options *directory, folder string) (objects []checkout.Object, err error) {
	if options == nil {
		options = &directory{}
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
			if text, _ := r.workspace.Text(file); strings.Contains(string(text), group) {
				r.workspace.Note("Warning: %s is left out, with any release in it: seatrial does not evaluate Jsonnet.", r.workspace.Show(file))
			}
			return nil
		case !checkout.IsYAML(file) && filepath.Ext(file) != ".json":
			return nil
		}
		r.workspace.Use(file)
		if text, _ := r.workspace.Text(file); strings.Contains(string(text), "+argocd:skip-file-rendering") {
			return nil
		}
		found, _, err := r.workspace.Read(file)
		if err != nil && r.workspace.AnyDefines([]string{file}) {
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

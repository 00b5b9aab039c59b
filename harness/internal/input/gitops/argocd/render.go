package argocd

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/internal/input/gitops/checkout"
	"github.com/seatrial/seatrial/harness/internal/input/gitops/release"
	"github.com/seatrial/seatrial/harness/internal/input/gitops/schema"
	"github.com/seatrial/seatrial/harness/internal/input/gitrepo"
	"github.com/seatrial/seatrial/harness/internal/input/source"
	"github.com/seatrial/seatrial/harness/internal/render"
)

var applicationKind = regexp.MustCompile(`(?im)^\s{0,2}kind: *["']?App`)

// MayDefineApplications reports whether a chart on disk, or one that it depends on by path, has a template for an Application,
// or whether its values describe one for a subchart to render.
func MayDefineApplications(ctx context.Context, w *checkout.Workspace, folder string) (has bool) {
	if file := filepath.Join(folder, "values.yaml"); bytes.Contains(w.Raw(file), []byte("destination")) {
		own, _ := release.ReadValues(w, file) // loading the chart will say what is wrong
		has = describesApplication(own.Tree)
	}
	for _, part := range source.Folders(folder) {
		if gitrepo.BoundaryOf(folder).Check(filepath.Join(part, "templates"), "") != nil {
			continue // loading the chart will say so
		}
		_ = checkout.Walk(ctx, filepath.Join(part, "templates"), func(file string, _ bool) error { // a chart may have no templates
			has = has || applicationKind.Match(w.Raw(file)) && slices.ContainsFunc(w.Mentions(file), (*schema.Kind).IsArgoCD)
			return nil
		})
	}
	return has
}

// mayRenderApplications spares fetching and rendering every chart. A chart from elsewhere renders Applications only if its values describe some.
func (r *resolver) mayRenderApplications(ctx context.Context, d release.Deployment) bool {
	if d.Chart.IsOnDisk() && MayDefineApplications(ctx, r.workspace, d.Chart.Ref.Chart) {
		return true
	}
	return d.Chart.Absent == nil && slices.ContainsFunc(d.Values, func(layer release.Values) bool { return describesApplication(layer.Tree) })
}

func describesApplication(tree any) bool {
	switch tree := tree.(type) {
	case []any:
		return slices.ContainsFunc(tree, describesApplication)
	case map[string]any:
		if tree["destination"] != nil && (tree["source"] != nil || tree["sources"] != nil) && tree["project"] != nil {
			return true
		}
		for _, value := range tree {
			if describesApplication(value) {
				return true
			}
		}
	}
	return false
}

// Render gives the Applications, ApplicationSets and Namespaces of a chart, and says whether it deploys more than those and AppProjects.
func (o Options) Render(ctx context.Context, d release.Deployment, parent checkout.Object) (objects []checkout.Object, deploys bool, err error) {
	loaded, err := d.Load(ctx, o.Loader)
	if err != nil {
		return nil, false, err
	}
	values, err := chart.NewValues(loaded.Values)
	if err != nil {
		return nil, false, err
	}
	cluster := render.Cluster{Capabilities: o.Capabilities, Interrupt: ctx.Done()}
	if o.Sees != nil {
		cluster.Capabilities = o.Sees(d.Settings, o.Capabilities)
	}
	own := chart.Release{Name: d.ReleaseName, Namespace: cmp.Or(d.Namespace, "argocd"), Chart: loaded.Chart, Values: values, Revision: 1, Helm4: true}
	rendered, err := render.New(own, cluster).Draw(0)
	if err != nil {
		return nil, false, fmt.Errorf("the chart %s, which defines Applications, does not render: %w", d.Chart.Shown, err)
	}
	for _, made := range rendered {
		object := checkout.Object{File: parent.File, Trail: parent.Below()}
		if err := checkout.Decode(made.Body.Object, &object.Object); err != nil {
			return nil, false, err
		}
		if template := filepath.Join(d.Chart.Ref.Chart, made.Template); d.Chart.IsOnDisk() && checkout.IsFile(template) {
			object.File = template
		}
		if kind := object.Meant(); kind != nil && kind.IsArgoCD() || object.Is("", "Namespace") {
			objects = append(objects, object)
		} else if !object.Is(group, "AppProject") {
			deploys = true
		}
	}
	return objects, deploys, nil
}

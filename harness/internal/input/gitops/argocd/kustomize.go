package argocd

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	kustypes "sigs.k8s.io/kustomize/api/types"

	"github.com/seatrial/seatrial/harness/internal/input/gitops/checkout"
	"github.com/seatrial/seatrial/harness/internal/input/gitops/release"
	"github.com/seatrial/seatrial/harness/internal/input/gitrepo"
	"github.com/seatrial/seatrial/harness/internal/input/source"
)

// kustomize gives the objects of a kustomization, and adds a release for each chart that it inflates.
func (r *resolver) kustomize(s diskSource) (objects []checkout.Object, err error) {
	w := r.workspace
	closure := w.Closure(s.root, s.folder)
	if closure.Mistake != nil {
		for _, file := range closure.Files {
			w.Use(file) // or else what it patches would be taken as it is
		}
		return nil, closure.Mistake
	}
	inflated := r.inflatedCharts(s, closure.Files)
	r.releases = append(r.releases, inflated...)
	defines := slices.ContainsFunc(closure.Files, w.MayDefine)
	mayDefine := defines || closure.HasRemotes || s.from.Kustomize["components"] != nil
	// Beside a chart, it may hold the chart's Secrets.
	if !mayDefine && len(s.app.sources) == 1 && len(inflated) == 0 {
		return nil, nil
	}
	overlay := map[string]any{}
	for key, fluxKey := range map[string]string{"namespace": "targetNamespace", "namePrefix": "namePrefix", "nameSuffix": "nameSuffix", "patches": "patches", "components": "components"} {
		if value := s.from.Kustomize[key]; value != nil {
			overlay[fluxKey] = value
		}
	}
	built, err := w.Build(checkout.Build{Root: s.root, Folder: s.folder, Overlay: overlay, Trail: s.app.definition.Below(), WithoutCharts: true})
	// Any other failure is of objects that are no releases, and may be for want of the charts that are left out.
	if err != nil && (defines || closure.HasRemotes && w.Fetch != nil || checkout.IsMistake(err)) {
		return nil, err
	}
	for _, made := range built {
		objects = append(objects, made.Object)
	}
	return objects, nil
}

func (r *resolver) inflatedCharts(s diskSource, files []string) (releases []*release.Release) {
	app := s.app
	for _, file := range files {
		if !checkout.IsKustomizationFile(file) || r.workspace.CheckKustomization(file, false) != nil { // the closure has the mistake
			continue
		}
		kustomization := r.readKustomization(file)
		if len(kustomization.HelmCharts) == 0 {
			continue
		}
		edits, err := r.editsOver(s, file, files)
		for _, entry := range kustomization.HelmCharts {
			found := &release.Release{Tool: release.ArgoCD, Definition: app.definition, Part: cmp.Or(entry.ReleaseName, entry.Name)}
			found.Definition.Trail = append(slices.Clone(app.definition.Trail), file)
			found.Problem = r.inflated(s, kustomization, entry, filepath.Dir(file), found)
			if len(edits) > 0 || err != nil {
				found.Problem = cmp.Or(found.Problem, err)
				found.Settings.Kustomizations, _ = json.Marshal(edits) // they are plain data
			}
			releases = append(releases, found)
		}
	}
	if len(releases) == 1 && len(app.sources) == 1 {
		releases[0].Part = ""
	}
	return releases
}

// inflated reads one entry of helmCharts.
func (r *resolver) inflated(s diskSource, within kustypes.Kustomization, entry kustypes.HelmChart, folder string, into *release.Release) (err error) {
	app, root := s.app, s.root
	into.ReleaseName, into.Namespace = cmp.Or(entry.ReleaseName, "release-name"), cmp.Or(entry.Namespace, within.Namespace, app.Destination.Namespace)
	// Argo CD always gives kustomize a version and APIs, which go over the entry's own.
	into.Settings.Application = settings(app, map[string]any{
		"skipCrds": !entry.IncludeCRDs, "skipTests": entry.SkipTests,
		"kubeVersion": s.from.Kustomize["kubeVersion"], "apiVersions": s.from.Kustomize["apiVersions"],
	}, entry.SkipHooks)
	switch home := cmp.Or(within.HelmGlobals, &kustypes.HelmGlobals{}).ChartHome; {
	case entry.Repo == "":
		place, _ := filepath.Rel(root, filepath.Join(folder, cmp.Or(home, kustypes.HelmDefaultHome), entry.Name)) // both are absolute
		if into.Chart, err = release.OnDisk(r.workspace, root, place); err != nil {
			return err
		}
	case strings.HasPrefix(entry.Repo, "oci://"):
		into.Chart = release.Remote(source.Ref{Chart: "oci://" + path.Join(strings.TrimPrefix(entry.Repo, "oci://"), entry.Name), Version: entry.Version})
	default:
		into.Chart = release.Remote(source.Ref{Chart: entry.Name, Repo: entry.Repo, Version: entry.Version})
	}
	read := func(names ...string) error {
		for _, name := range names {
			if strings.HasPrefix(name, "file://") {
				return &gitrepo.OutsideError{Subject: name}
			}
			layer := release.Values{URL: name}
			if !strings.Contains(name, "://") {
				file, err := checkout.Join(root, folder, name)
				if err != nil {
					return fmt.Errorf("helmCharts: %w", err)
				}
				if layer, err = release.ReadValues(r.workspace, file); err != nil {
					return err
				}
			}
			into.Values = append(into.Values, layer)
		}
		return nil
	}
	if err := read(slices.DeleteFunc([]string{entry.ValuesFile}, func(name string) bool { return name == "" })...); err != nil {
		return err
	}
	switch inline := (release.Values{Tree: entry.ValuesInline}); {
	case len(inline.Tree) == 0:
	case entry.ValuesMerge == "replace":
		into.Values = []release.Values{inline}
	case entry.ValuesMerge == "merge" && len(into.Values) == 0:
		into.Values = []release.Values{inline, {InChart: "values.yaml", Optional: true}}
	case entry.ValuesMerge == "merge":
		into.Values = slices.Insert(into.Values, 0, inline)
	default:
		into.Values = append(into.Values, inline)
	}
	return read(entry.AdditionalValuesFiles...)
}

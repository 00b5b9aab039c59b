package argocd

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	kustypes "sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/harness/internal/chart/source"
	"github.com/seatrial/seatrial/harness/internal/config/gitops/checkout"
	"github.com/seatrial/seatrial/harness/internal/config/gitops/release"
)

// kustomize gives the objects of a kustomization, and adds a release for each chart that it inflates.
func (r *resolver) kustomize(app application, from appSource, root, folder string) (objects []checkout.Object, err error) {
	w := r.workspace
	files := w.Closure(root, folder)
	inflated := r.inflatedCharts(app, root, files)
	r.releases = append(r.releases, inflated...)
	defines := w.AnyDefines(files)
	// Beside a chart, it may hold the chart's Secrets.
	if !defines && len(app.Sources) == 1 && len(inflated) == 0 {
		return nil, nil
	}
	overlay := map[string]any{}
	for key, fluxKey := range map[string]string{"namespace": "targetNamespace", "namePrefix": "namePrefix", "nameSuffix": "nameSuffix", "patches": "patches", "components": "components"} {
		if value := from.Kustomize[key]; value != nil {
			overlay[fluxKey] = value
		}
	}
	built, err := w.Build(checkout.Build{Root: root, Folder: folder, Overlay: overlay, Trail: app.definition.Below(), WithoutCharts: true})
	if err != nil && defines {
		return nil, err
	}
	for _, made := range built {
		objects = append(objects, made.Object)
	}
	return objects, nil
}

func (r *resolver) inflatedCharts(app application, root string, files []string) (releases []*release.Release) {
	for _, file := range files {
		if !slices.Contains(konfig.RecognizedKustomizationFileNames(), filepath.Base(file)) {
			continue
		}
		var kustomization kustypes.Kustomization
		text, _ := r.workspace.Text(file)
		err := yaml.Unmarshal(text, &kustomization)
		if err != nil && strings.Contains(string(text), "helmCharts") {
			r.fail(app.definition, fmt.Errorf("%s: %w", r.workspace.Show(file), err))
			continue
		}
		kustomization.FixKustomization()
		for _, entry := range kustomization.HelmCharts {
			found := &release.Release{Tool: release.ArgoCD, Definition: app.definition, Part: cmp.Or(entry.ReleaseName, entry.Name)}
			found.Definition.Trail = append(slices.Clone(app.definition.Trail), file)
			found.Problem = r.inflated(app, kustomization, entry, root, filepath.Dir(file), found)
			releases = append(releases, found)
		}
	}
	if len(releases) == 1 && len(app.Sources) == 1 {
		releases[0].Part = ""
	}
	return releases
}

// inflated reads one entry of helmCharts.
func (r *resolver) inflated(app application, within kustypes.Kustomization, entry kustypes.HelmChart, root, folder string, into *release.Release) (err error) {
	into.ReleaseName, into.Namespace = cmp.Or(entry.ReleaseName, "release-name"), cmp.Or(entry.Namespace, within.Namespace, app.Destination.Namespace)
	into.Settings.Application = settings(app, appSource{Helm: map[string]any{"skipCrds": !entry.IncludeCRDs, "skipTests": entry.SkipTests}})
	into.Notes = []string{"kustomize inflates its chart, which is checked without kustomize's patches"}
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

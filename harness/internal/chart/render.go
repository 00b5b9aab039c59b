package chart

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	helmchart "helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
	helmengine "helm.sh/helm/v3/pkg/engine"

	"github.com/seatrial/seatrial/harness/internal/chart/manifest"
)

// Render does what helm template does: lookup finds nothing. The schema is the engine's to check.
func (r Release) Render(cluster Capabilities) (manifest.Manifest, error) {
	execute, asked := r.executeHelm3, lookups{}
	if r.Helm4 {
		execute = r.executeHelm4
	}
	files, crds, err := execute(cluster, asked)
	if err != nil {
		return nil, err
	}
	maps.Copy(files, crds)
	return parseFiles(files, crds, asked)
}

// executeHelm3 gives the output of each template, and the text of each file in a crds/ folder.
func (r Release) executeHelm3(cluster Capabilities, asked lookups) (files, crds map[string]string, err error) {
	loaded, given, err := r.Chart.withValues(r.Values)
	if err != nil {
		return nil, nil, err
	}
	version, err := chartutil.ParseKubeVersion(cluster.Kubernetes)
	if err != nil {
		return nil, nil, err
	}
	capabilities := chartutil.DefaultCapabilities.Copy()
	capabilities.KubeVersion, capabilities.APIVersions = *version, slices.Concat(capabilities.APIVersions, cluster.APIVersions)
	options := chartutil.ReleaseOptions{Name: r.Name, Namespace: r.Namespace, Revision: r.Revision, IsInstall: r.Revision == 1, IsUpgrade: r.Revision > 1}
	scope, err := chartutil.ToRenderValuesWithSchemaValidation(loaded, given, options, capabilities, true)
	if err != nil {
		return nil, nil, err
	}
	crds = map[string]string{}
	for _, crd := range loaded.CRDObjects() {
		crds[crd.Filename] = string(crd.File.Data)
	}
	files, err = helmengine.RenderWithClientProvider(loaded, scope, asked)
	return files, crds, err
}

// withValues gives the chart with the dependencies that the values turn on.
func (c *Chart) withValues(values Values) (*helmchart.Chart, map[string]any, error) {
	loaded, err := parse(c.files)
	if err != nil {
		return nil, nil, err
	}
	given, err := values.Tree()
	if err != nil {
		return nil, nil, err
	}
	return loaded, given, chartutil.ProcessDependenciesWithMerge(loaded, given)
}

func parseFiles(files, crds map[string]string, asked lookups) (manifest.Manifest, error) {
	if err := checkCount(roughCount(files)); err != nil {
		return nil, err
	}
	var all manifest.Manifest
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if strings.HasSuffix(name, "NOTES.txt") || strings.HasPrefix(path.Base(name), "_") {
			continue
		}
		objects, err := manifest.Parse(files[name], name)
		if err != nil {
			return nil, withoutInput(err)
		}
		for _, object := range objects {
			object.LookedUp = asked[object.Ref]
			if _, object.FromCRDs = crds[name]; object.FromCRDs {
				object.Digest = fmt.Sprintf("%.8x", sha256.Sum256(fmt.Append(nil, object.Fields)))
			}
			all = append(all, object)
		}
	}
	return all, checkCount(len(all))
}

// Prerender renders the chart, and renders it again under other conditions to mark what they change.
func (r Release) Prerender(cluster Capabilities) (manifest.Manifest, error) {
	objects, err := r.Render(cluster)
	if err != nil {
		return nil, err
	}
	again, err := r.Render(cluster)
	if err != nil {
		return nil, err
	}
	r.Revision++
	// A chart may refuse to render an upgrade without lookup; then nothing is known of its next revision.
	next, _ := r.Render(cluster)
	return Marked(objects, again, next), nil
}

// Marked is a copy of a rendering in which each object says what a second rendering, and one of the next revision, have changed.
func Marked(objects, again, next manifest.Manifest) manifest.Manifest {
	objects, twins, successors := slices.Clone(objects), objects.Counterparts(again), objects.Counterparts(next)
	for i, object := range objects {
		if twins[i].Body != object.Body {
			objects[i].Random = object.Fields.Differences(twins[i].Fields)
		}
		objects[i].NamedByRevision = successors[i].Ref != "" && twins[i].Ref == object.Ref && successors[i].Ref != object.Ref
	}
	return objects
}

package render

import (
	"slices"

	helmchart "helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
	helmengine "helm.sh/helm/v3/pkg/engine"
)

func (r Renderer) mergeHelm3() (m merged[*helmchart.Chart], err error) {
	if m.chart, err = r.Chart.Parse(); err != nil {
		return m, err
	}
	given, err := r.Values.Tree()
	if err != nil {
		return m, err
	}
	if err := chartutil.ProcessDependenciesWithMerge(m.chart, given); err != nil {
		return m, err
	}
	m.crds = map[string]string{}
	for _, crd := range m.chart.CRDObjects() {
		m.crds[crd.Filename] = string(crd.File.Data)
	}
	m.values, err = chartutil.CoalesceValues(m.chart, given)
	return m, err
}

// editedHelm3 is a copy of a chart that stands at a path, with the added templates. It also corrects the paths
// below an aliased subchart, which Helm leaves under the former name.
func editedHelm3(original *helmchart.Chart, at string, edit templateEdit, added ...string) *helmchart.Chart {
	c, templates := *original, slices.Clone(original.Templates)
	c.Metadata, c.Templates = new(*c.Metadata), nil
	for _, name := range added {
		templates = append(templates, &helmchart.File{Name: name})
	}
	for _, file := range templates {
		if text, keep := edit(at+"/"+file.Name, file.Data); keep {
			c.Templates = append(c.Templates, &helmchart.File{Name: file.Name, Data: text})
		}
	}
	c.SetDependencies()
	for _, dependency := range original.Dependencies() {
		c.AddDependency(editedHelm3(dependency, at+"/charts/"+dependency.Name(), edit))
	}
	return &c
}

func (r Renderer) executeHelm3(edit templateEdit, out *output) error {
	m, err := r.mergedHelm3()
	if err != nil {
		return err
	}
	version, err := chartutil.ParseKubeVersion(r.Cluster.Kubernetes)
	if err != nil {
		return err
	}
	capabilities := chartutil.DefaultCapabilities.Copy()
	capabilities.KubeVersion, capabilities.APIVersions = *version, r.Cluster.Served()
	scope := chartutil.Values{"Capabilities": capabilities, "Release": r.scope(), "Values": chartutil.Values(copyTree(m.values))}

	loaded := editedHelm3(m.chart, m.chart.Name(), edit, r.added...)
	loaded.Metadata.Version = r.Chart.Version
	out.files, err = helmengine.RenderWithClientProvider(loaded, scope, out.lookups)
	values, _ := scope["Values"].(chartutil.Values)
	out.crds, out.changedValues = m.crds, r.wasChanged(m.values, values, scope["Release"])
	return err
}

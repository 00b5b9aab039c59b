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

// copyHelm3 also corrects the paths below an aliased subchart, which Helm leaves under the former name.
func copyHelm3(original *helmchart.Chart) *helmchart.Chart {
	c := *original
	c.Metadata, c.Templates = new(*c.Metadata), slices.Clone(c.Templates)
	c.SetDependencies()
	for _, dependency := range original.Dependencies() {
		c.AddDependency(copyHelm3(dependency))
	}
	return &c
}

func editHelm3(c *helmchart.Chart, edit templateEdit) {
	var kept []*helmchart.File
	for _, file := range c.Templates {
		if text, keep := edit(c.ChartFullPath()+"/"+file.Name, file.Data); keep {
			kept = append(kept, &helmchart.File{Name: file.Name, Data: text})
		}
	}
	c.Templates = kept
	for _, dependency := range c.Dependencies() {
		editHelm3(dependency, edit)
	}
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

	loaded := copyHelm3(m.chart)
	loaded.Metadata.Version = r.Chart.Version
	for _, name := range r.added {
		loaded.Templates = append(loaded.Templates, &helmchart.File{Name: name})
	}
	editHelm3(loaded, edit)
	out.files, err = helmengine.RenderWithClientProvider(loaded, scope, out.lookups)
	values, _ := scope["Values"].(chartutil.Values)
	out.crds, out.changedValues = m.crds, r.wasChanged(m.values, values, scope["Release"])
	return err
}

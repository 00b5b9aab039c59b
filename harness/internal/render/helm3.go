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

// scopeHelm3 gives a chart with the dependencies that are turned on, and what its templates see. The caller may change both.
func (r Renderer) scopeHelm3() (*helmchart.Chart, chartutil.Values, error) {
	m, err := r.mergedHelm3()
	if err != nil {
		return nil, nil, err
	}
	version, err := chartutil.ParseKubeVersion(r.Cluster.Kubernetes)
	if err != nil {
		return nil, nil, err
	}
	capabilities := chartutil.DefaultCapabilities.Copy()
	capabilities.KubeVersion, capabilities.APIVersions = *version, r.Cluster.Served()
	loaded := copyHelm3(m.chart)
	loaded.Metadata.Version = r.Chart.Version
	return loaded, chartutil.Values{"Capabilities": capabilities, "Release": r.scope(), "Values": chartutil.Values(copyTree(m.values))}, nil
}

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
	loaded, scope, err := r.scopeHelm3()
	if err != nil {
		return err
	}
	editHelm3(loaded, edit)
	out.files, err = helmengine.RenderWithClientProvider(loaded, scope, out.lookups)
	m, _ := r.mergedHelm3() // it has given the scope
	values, _ := scope["Values"].(chartutil.Values)
	out.crds, out.changedValues = m.crds, r.wasChanged(m.values, values, scope["Release"])
	return err
}

package render

import (
	"bytes"
	"slices"

	"helm.sh/helm/v4/pkg/chart/common"
	commonutil "helm.sh/helm/v4/pkg/chart/common/util"
	"helm.sh/helm/v4/pkg/chart/loader/archive"
	helm4chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/engine"

	"github.com/seatrial/seatrial/harness/internal/input/chart"
)

// mergeHelm4 and the rest of this file repeat helm3.go for Helm 4, since the two SDKs share no types.
func (r Renderer) mergeHelm4() (m merged[*helm4chart.Chart], err error) {
	var files []*archive.BufferedFile
	for _, file := range r.Chart.Raw() {
		files = append(files, &archive.BufferedFile{Name: file.Name, Data: file.Data})
	}
	if m.chart, err = loader.LoadFiles(files); err != nil {
		return m, err
	}
	chart.SortSubcharts(m.chart, func(c *helm4chart.Chart) string { return c.Metadata.Version })
	given, err := loader.LoadValues(bytes.NewReader(r.Values.JSON))
	if err != nil {
		return m, err
	}
	if err := r.Values.SetIntegers(given); err != nil {
		return m, err
	}
	if err := chartutil.ProcessDependencies(m.chart, given); err != nil {
		return m, err
	}
	m.crds = map[string]string{}
	for _, crd := range m.chart.CRDObjects() {
		m.crds[crd.Filename] = string(crd.File.Data)
	}
	m.values, err = commonutil.CoalesceValues(m.chart, given)
	return m, err
}

func editedHelm4(original *helm4chart.Chart, at string, edit templateEdit, added ...string) *helm4chart.Chart {
	c, templates := *original, slices.Clone(original.Templates)
	c.Metadata, c.Templates = new(*c.Metadata), nil
	for _, name := range added {
		templates = append(templates, &common.File{Name: name})
	}
	for _, file := range templates {
		if text, keep := edit(at+"/"+file.Name, file.Data); keep {
			c.Templates = append(c.Templates, &common.File{Name: file.Name, Data: text})
		}
	}
	c.SetDependencies()
	for _, dependency := range original.Dependencies() {
		c.AddDependency(editedHelm4(dependency, at+"/charts/"+dependency.Name(), edit))
	}
	return &c
}

func (r Renderer) executeHelm4(edit templateEdit, out *output) error {
	m, err := r.mergedHelm4()
	if err != nil {
		return err
	}
	version, err := common.ParseKubeVersion(r.Cluster.Kubernetes)
	if err != nil {
		return err
	}
	capabilities := common.DefaultCapabilities.Copy()
	capabilities.KubeVersion, capabilities.APIVersions = *version, r.Cluster.Served()
	scope := common.Values{"Capabilities": capabilities, "Release": r.scope(), "Values": common.Values(copyTree(m.values))}

	loaded := editedHelm4(m.chart, m.chart.Name(), edit, r.added...)
	loaded.Metadata.Version = r.Chart.Version
	out.files, err = engine.RenderWithClientProvider(loaded, scope, out.lookups)
	values, _ := scope["Values"].(common.Values)
	out.crds, out.changedValues = m.crds, r.wasChanged(m.values, values, scope["Release"])
	return err
}

package render

import (
	"bytes"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	commonutil "helm.sh/helm/v4/pkg/chart/common/util"
	"helm.sh/helm/v4/pkg/chart/loader/archive"
	helm4chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/engine"

	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/render/interpret"
)

// helm4 and the rest of this file repeat helm3.go for Helm 4, since the two SDKs share no types.
type helm4 struct{}

func (helm4) load(c *chart.Chart) (*helm4chart.Chart, error) {
	var files []*archive.BufferedFile
	for _, file := range c.Raw() {
		files = append(files, &archive.BufferedFile{Name: file.Name, Data: file.Data})
	}
	loaded, err := loader.LoadFiles(files)
	if err == nil {
		chart.SortSubcharts(loaded, func(c *helm4chart.Chart) string { return c.Metadata.Version })
	}
	return loaded, err
}

func (helm4) read(values chart.Values) (map[string]any, error) {
	given, err := loader.LoadValues(bytes.NewReader(values.JSON))
	if err != nil {
		return nil, err
	}
	return given, values.SetIntegers(given)
}

func (helm4) arrange(loaded *helm4chart.Chart, given map[string]any) (*helm4chart.Chart, error) {
	c := editedHelm4(loaded, loaded.Name(), unedited)
	return c, chartutil.ProcessDependencies(c, given)
}

func (helm4) contents(c *helm4chart.Chart, visit templateEdit) contents {
	editedHelm4(c, c.Name(), visit)
	crds := lists.Map(c.CRDObjects(), func(crd helm4chart.CRD) *renderedFile { return newCRDFile(crd.Filename, crd.File.Data) })
	return contents{defaults: c.Values, crds: crds, subcharts: lists.Map(c.Dependencies(), (*helm4chart.Chart).Name)}
}

func (helm4) coalesce(c *helm4chart.Chart, given map[string]any) (map[string]any, error) {
	return commonutil.CoalesceValues(c, given)
}

func (helm4) alone(c *helm4chart.Chart, defaults map[string]any) *helm4chart.Chart {
	return &helm4chart.Chart{Metadata: c.Metadata, Values: defaults}
}

func editedHelm4(original *helm4chart.Chart, at string, edit templateEdit, added ...string) *helm4chart.Chart {
	c, templates := *original, slices.Clone(original.Templates)
	c.Metadata, c.Templates = new(*c.Metadata), nil
	c.Metadata.Dependencies = copyEach(c.Metadata.Dependencies)
	for _, name := range added {
		templates = append(templates, &common.File{Name: name})
	}
	for _, file := range templates {
		if strings.EqualFold(c.Metadata.Type, "library") && !interpret.IsPartial(file.Name) {
			continue // as Helm does
		}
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

func capabilitiesHelm4(cluster Cluster) (any, error) {
	version, err := common.ParseKubeVersion(cluster.Kubernetes)
	if err != nil {
		return nil, err
	}
	capabilities := common.DefaultCapabilities.Copy()
	capabilities.KubeVersion, capabilities.APIVersions = *version, cluster.Served()
	return capabilities, nil
}

func (r Renderer) executeHelm4(edit templateEdit, scope map[string]any, client *lookups) (map[string]string, error) {
	m, err := r.mergedHelm4()
	if err != nil {
		return nil, err
	}
	loaded := editedHelm4(m.chart, m.chart.Name(), edit, r.added...)
	loaded.Metadata.Version = r.Chart.Version
	return engine.RenderWithClientProvider(loaded, scope, client)
}

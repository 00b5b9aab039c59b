package render

import (
	"slices"
	"strings"

	helmchart "helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
	helmengine "helm.sh/helm/v3/pkg/engine"

	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/render/interpret"
)

// helm3 is the sdk of Helm 3.
type helm3 struct{}

func (helm3) load(c *chart.Chart) (*helmchart.Chart, error) { return c.Parse() }

func (helm3) read(values chart.Values) (map[string]any, error) { return values.Tree() }

func (helm3) arrange(loaded *helmchart.Chart, given map[string]any) (*helmchart.Chart, error) {
	c := editedHelm3(loaded, loaded.Name(), unedited)
	return c, chartutil.ProcessDependenciesWithMerge(c, given)
}

func (helm3) contents(c *helmchart.Chart, visit templateEdit) contents {
	editedHelm3(c, c.Name(), visit)
	crds := lists.Map(c.CRDObjects(), func(crd helmchart.CRD) *renderedFile { return newCRDFile(crd.Filename, crd.File.Data) })
	return contents{defaults: c.Values, crds: crds, subcharts: lists.Map(c.Dependencies(), (*helmchart.Chart).Name)}
}

func (helm3) coalesce(c *helmchart.Chart, given map[string]any) (map[string]any, error) {
	return chartutil.CoalesceValues(c, given)
}

func (helm3) alone(c *helmchart.Chart, defaults map[string]any) *helmchart.Chart {
	return &helmchart.Chart{Metadata: c.Metadata, Values: defaults}
}

// editedHelm3 is a copy of a chart that stands at a path, with the added templates. It also corrects the paths
// below an aliased subchart, which Helm leaves under the former name.
func editedHelm3(original *helmchart.Chart, at string, edit templateEdit, added ...string) *helmchart.Chart {
	c, templates := *original, slices.Clone(original.Templates)
	c.Metadata, c.Templates = new(*c.Metadata), nil
	c.Metadata.Dependencies = copyEach(c.Metadata.Dependencies)
	for _, name := range added {
		templates = append(templates, &helmchart.File{Name: name})
	}
	for _, file := range templates {
		if strings.EqualFold(c.Metadata.Type, "library") && !interpret.IsPartial(file.Name) {
			continue // as Helm does
		}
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

func capabilitiesHelm3(cluster Cluster) (any, error) {
	version, err := chartutil.ParseKubeVersion(cluster.Kubernetes)
	if err != nil {
		return nil, err
	}
	capabilities := chartutil.DefaultCapabilities.Copy()
	capabilities.KubeVersion, capabilities.APIVersions = *version, cluster.Served()
	return capabilities, nil
}

func (r Renderer) executeHelm3(edit templateEdit, scope map[string]any, client *lookups) (map[string]string, error) {
	m, err := r.mergedHelm3()
	if err != nil {
		return nil, err
	}
	loaded := editedHelm3(m.chart, m.chart.Name(), edit, r.added...)
	loaded.Metadata.Version = r.Chart.Version
	return helmengine.RenderWithClientProvider(loaded, scope, client)
}

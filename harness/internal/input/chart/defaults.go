package chart

import (
	"slices"

	helmchart "helm.sh/helm/v3/pkg/chart"
	"sigs.k8s.io/yaml"
)

// WithDefaults is a copy of the chart with another values.yaml, as source-controller makes one for valuesFiles.
func (c *Chart) WithDefaults(values map[string]any) (*Chart, error) {
	data, err := yaml.Marshal(values)
	if err != nil {
		return nil, err
	}
	files := slices.DeleteFunc(slices.Clone(c.files), func(f *helmchart.File) bool { return f.Name == "values.yaml" })
	return c.withFiles(append(files, &helmchart.File{Name: "values.yaml", Data: data}))
}

package chart

import (
	"path"
	"slices"

	helmchart "helm.sh/helm/v3/pkg/chart"
)

// WithTemplate is a copy of the chart with one more file in its templates folder.
func (c *Chart) WithTemplate(name, text string) (*Chart, error) {
	return c.withFiles(append(slices.Clone(c.files), &helmchart.File{Name: path.Join("templates", name), Data: []byte(text)}))
}

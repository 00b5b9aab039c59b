package chart

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	helmchart "helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
)

var asksCluster = regexp.MustCompile(`\blookup\b|\.APIVersions\b`)

// Vet finds the mistakes that no cluster could cure. Any other error of rendering is left for the engines to meet.
func (r Release) Vet(cluster Capabilities) error {
	merged, err := cluster.Cache.mergedHelm3(r)
	if err != nil {
		return err
	}
	loaded := merged.chart
	if wanted := loaded.Metadata.KubeVersion; wanted != "" && !chartutil.IsCompatibleRange(wanted, cluster.Kubernetes) {
		return fmt.Errorf("Chart.yaml asks for Kubernetes %s, and the cluster has %s; --kubernetes picks another", wanted, cluster.Kubernetes) //nolint:staticcheck // a file's name
	}
	if err := r.CheckSchema(cluster); err != nil {
		return err
	}
	if _, err = r.Render(cluster); err != nil && (Halts(err) || strings.Contains(err.Error(), "parse error") || !anyTemplate(loaded, asksCluster)) {
		return err
	}
	return nil
}

func anyTemplate(loaded *helmchart.Chart, words *regexp.Regexp) bool {
	return slices.ContainsFunc(loaded.Templates, func(file *helmchart.File) bool { return words.Match(file.Data) }) ||
		slices.ContainsFunc(loaded.Dependencies(), func(c *helmchart.Chart) bool { return anyTemplate(c, words) })
}

package chart

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	helmchart "helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
)

// UnreachableSchema is the error for a schema that could not be loaded, which says nothing of the values.
type UnreachableSchema struct{ Cause string }

func (u *UnreachableSchema) Error() string {
	return "the chart's schema refers to a URL that cannot be reached, so the values were not checked; " +
		"--skip-schema-validation goes on without it: " + u.Cause
}

// BrokenValues is the error for values that break the chart's schema.
type BrokenValues struct{ Cause string }

func (b *BrokenValues) Error() string { return "the values break the chart's schema:\n" + b.Cause }

var (
	unreachable = regexp.MustCompile(`failing loading "https?://.*`)
	asksCluster = regexp.MustCompile(`\blookup\b|\.APIVersions\b`)
)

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
	if !r.SkipSchema {
		if err := checkSchema(loaded, merged.values); err != nil {
			return err
		}
	}
	if _, err = r.Render(cluster); err != nil && (errors.Is(err, ErrTooLarge) || strings.Contains(err.Error(), "parse error") || !anyTemplate(loaded, asksCluster)) {
		return err
	}
	return nil
}

func checkSchema(loaded *helmchart.Chart, values map[string]any) error {
	err := chartutil.ValidateAgainstSchema(loaded, values)
	if err == nil {
		return nil
	}
	if cause := unreachable.FindString(err.Error()); cause != "" {
		return &UnreachableSchema{cause}
	}
	return &BrokenValues{strings.TrimSpace(err.Error())}
}

func anyTemplate(loaded *helmchart.Chart, words *regexp.Regexp) bool {
	return slices.ContainsFunc(loaded.Templates, func(file *helmchart.File) bool { return words.Match(file.Data) }) ||
		slices.ContainsFunc(loaded.Dependencies(), func(c *helmchart.Chart) bool { return anyTemplate(c, words) })
}

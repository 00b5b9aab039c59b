package script

import (
	"regexp"
	"strings"
)

// ReleaseName makes a chart's name fit for a release.
func ReleaseName(chart string) string {
	const longest = 53
	return Label(chart, longest)
}

var notInLabel = regexp.MustCompile(`[^a-z0-9]+`)

// Label makes a name fit for Kubernetes.
func Label(name string, longest int) string {
	name = notInLabel.ReplaceAllString(strings.ToLower(name), "-")
	return strings.Trim(name[:min(len(name), longest)], "-")
}

package source

import (
	"path/filepath"
	"slices"
	"strings"

	helmchart "helm.sh/helm/v3/pkg/chart"
	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/internal/input/gitrepo"
)

// Inputs lists all on disk that a chart is made of, for gitrepo's Touches: its Folders, and the links in them.
func Inputs(folder string) []string {
	inputs := Folders(folder)
	for _, part := range slices.Clone(inputs) {
		links, _ := chart.Links(part) // loading the chart will say why
		inputs = append(inputs, links...)
	}
	return inputs
}

// Folders lists a chart's folder, and those of the charts that it depends on by path. It leaves out what is outside the repository.
func Folders(folder string) []string {
	folders := []string{filepath.Clean(folder)}
	seen := map[string]bool{gitrepo.Follow(folder).Target: true}
	for i := 0; i < len(folders); i++ {
		for _, dependency := range dependenciesIn(folders[i]) {
			if dependency == nil || !strings.HasPrefix(dependency.Repository, fileScheme) {
				continue
			}
			where, err := dependencyFolder(folders[i], dependency.Repository)
			if target := gitrepo.Follow(where).Target; err == nil && !seen[target] {
				folders, seen[target] = append(folders, where), true
			}
		}
	}
	return folders
}

// dependenciesIn leaves it to the loading of the chart to say why a file cannot be read.
func dependenciesIn(folder string) []*helmchart.Dependency {
	var metadata helmchart.Metadata
	for _, name := range []string{"Chart.yaml", "requirements.yaml"} {
		text, _ := gitrepo.ReadFile(filepath.Join(folder, name))
		_ = yaml.Unmarshal(text, &metadata)
	}
	return metadata.Dependencies
}

const fileScheme = "file://"

// dependencyFolder is where a file:// dependency of the chart in a folder leads, if that is in the chart's repository.
func dependencyFolder(folder, repository string) (string, error) {
	where := Near(folder, strings.TrimPrefix(repository, fileScheme))
	return where, gitrepo.BoundaryOf(folder).Check(where, "the dependency "+repository)
}

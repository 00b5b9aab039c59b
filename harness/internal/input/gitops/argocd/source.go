package argocd

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/input/argoapi"
	"github.com/seatrial/seatrial/harness/internal/input/gitops/checkout"
)

type appSource argoapi.Source

func sourcesOf(spec argoapi.Spec) (sources []appSource) {
	switch {
	case spec.SourceHydrator != nil:
		return []appSource{appSource(spec.SourceHydrator.DrySource)}
	case len(spec.Sources) == 0 && spec.Source != nil:
		return []appSource{appSource(*spec.Source).normalized()}
	}
	for _, source := range spec.Sources {
		sources = append(sources, appSource(source))
	}
	return sources
}

func (s appSource) git() checkout.Git {
	return checkout.Git{URL: s.RepoURL, Revision: s.TargetRevision}
}

// normalized drops the options that say nothing, as Argo CD does for a single source, and not for one of several.
func (s appSource) normalized() appSource {
	if isEmpty(s.Helm) {
		s.Helm = nil
	}
	if isEmpty(s.Kustomize) {
		s.Kustomize = nil
	}
	if d := s.Directory; d != nil && !d.Recurse && d.Include+d.Exclude == "" && isEmpty(d.Jsonnet) {
		s.Directory = nil
	}
	return s
}

func isEmpty(options map[string]any) bool {
	for _, value := range options {
		if items, isList := value.([]any); value != nil && value != "" && value != false && (!isList || len(items) > 0) {
			return false
		}
	}
	return true
}

// The tools that can render a source.
const (
	byHelm      = "helm"
	byKustomize = "kustomize"
	byDirectory = "directory"
	byPlugin    = "plugin"
)

// tool is the one that a source has options for, and empty if it has none.
func (s appSource) tool() (string, error) {
	has := map[string]bool{byHelm: s.Helm != nil, byKustomize: s.Kustomize != nil, byDirectory: s.Directory != nil, byPlugin: s.Plugin != nil}
	named := slices.DeleteFunc(slices.Sorted(maps.Keys(has)), func(tool string) bool { return !has[tool] })
	if len(named) > 1 {
		return "", fmt.Errorf("a source has %s, and Argo CD takes only one of them", strings.Join(named, " and "))
	}
	return strings.Join(named, ""), nil
}

func detectedTool(folder string) string {
	switch {
	case checkout.KustomizationIn(folder) != "":
		return byKustomize
	case checkout.IsChart(folder):
		return byHelm
	}
	return byDirectory
}

func (s appSource) isPacked() bool { return s.Chart != "" || s.isArtifact() }

// isArtifact holds for an address that names one artifact of a registry, and not a repository of charts.
func (s appSource) isArtifact() bool { return strings.HasPrefix(s.RepoURL, "oci://") }

// diskSource is a source with its place. root and folder are empty for a chart that has yet to be fetched.
type diskSource struct {
	app          application
	from         appSource
	root, folder string
}

package checkout

import (
	"path/filepath"
	"regexp"
	"slices"

	kustypes "sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/yaml"
)

// Closure lists the kustomization files, resources and patches that a build of a folder would read. It builds nothing.
func (w *Workspace) Closure(root, folder string) (files []string) {
	seen := map[string]bool{}
	var visit func(place string)
	visit = func(place string) {
		if seen[place] {
			return
		}
		if seen[place] = true; IsFile(place) {
			files = append(files, place)
			return
		}
		file := KustomizationIn(place)
		if file == "" {
			return
		}
		files = append(files, file)
		var kustomization kustypes.Kustomization
		text, _ := w.Text(file)
		_ = yaml.Unmarshal(text, &kustomization)                                                       // the build will say what is wrong
		named := slices.Concat(kustomization.Resources, kustomization.Bases, kustomization.Components) //nolint:staticcheck // repositories still use the old keys
		for _, patch := range slices.Concat(kustomization.Patches, kustomization.PatchesJson6902) {    //nolint:staticcheck // likewise
			named = append(named, patch.Path)
		}
		for _, patch := range kustomization.PatchesStrategicMerge { //nolint:staticcheck // likewise
			named = append(named, string(patch))
		}
		for _, name := range named {
			if next := filepath.Join(place, name); Within(root, next) {
				visit(next)
			}
		}
	}
	visit(folder)
	return files
}

var (
	definingGroup = regexp.MustCompile(`apiVersion"?: *["']?((helm|kustomize)\.toolkit\.fluxcd\.io|fluxcd\.controlplane\.io|argoproj\.io)/`)
	definingKind  = regexp.MustCompile(`(?m)(^|[{,] *|^ *- |^ {2,4}")kind"?: *["']?(HelmRelease|Kustomization|ResourceSet|Application|ApplicationSet)\b`)
)

// MayDefine reports whether a text, which may be a template, seems to hold an object of Flux or Argo CD that leads to releases.
func MayDefine(text []byte) bool {
	return definingGroup.Match(text) && (definingKind.Match(text) || isList.Match(text))
}

var isList = regexp.MustCompile(`(?m)^kind: *List\b`)

// AnyDefines reports whether MayDefine holds for one of the files.
func (w *Workspace) AnyDefines(files []string) bool {
	return slices.ContainsFunc(files, func(file string) bool {
		text, _ := w.Text(file)
		return MayDefine(text)
	})
}

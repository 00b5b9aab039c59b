package argocd

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/provider"
	kustypes "sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"
	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/harness/internal/input/gitops/checkout"
)

func (r *resolver) readKustomization(file string) (kustomization kustypes.Kustomization) {
	text, _ := r.workspace.Text(file)
	_ = yaml.Unmarshal(text, &kustomization) // the closure has checked it
	kustomization.FixKustomization()
	return kustomization
}

// editsOver gives what kustomize does to the charts that a file inflates, in its order: that file's edits, those of each kustomization
// that includes it, and the Application's. Each is a kustomization that reads no file.
func (r *resolver) editsOver(s diskSource, inflating string, closure []string) (edits []kustypes.Kustomization, err error) {
	sizes := map[string]int{}
	above := slices.DeleteFunc(slices.Clone(closure), func(file string) bool {
		if !checkout.IsKustomizationFile(file) {
			return true
		}
		below := r.workspace.Closure(s.root, filepath.Dir(file)).Files
		sizes[file] = len(below)
		return !slices.Contains(below, inflating)
	})
	slices.SortStableFunc(above, func(a, b string) int { return cmp.Compare(sizes[a], sizes[b]) })
	seen := map[string]bool{}
	var add func(file string) error
	add = func(file string) error {
		if file == "" || seen[file] {
			return nil
		}
		seen[file] = true
		own, folder := r.readKustomization(file), filepath.Dir(file)
		for _, name := range own.Components {
			if component, err := checkout.Join(s.root, folder, name); err == nil {
				if err := add(checkout.KustomizationIn(component)); err != nil {
					return err
				}
			}
		}
		edit, err := r.editsOf(own, s.root, folder)
		edits = append(edits, edit...)
		return err
	}
	for _, file := range above {
		if err := add(file); err != nil {
			return nil, fmt.Errorf("%s: %w", r.workspace.Show(file), err)
		}
	}
	var own kustypes.Kustomization
	if err := checkout.Decode(s.from.Kustomize["patches"], &own.Patches); err != nil {
		return nil, fmt.Errorf("kustomize.patches: %w", err)
	}
	edit, err := r.editsOf(own, s.root, s.folder)
	return append(edits, edit...), err
}

// editsOf is empty for a kustomization that edits nothing. Its patches may be meant for objects beside the chart, so each gets a target:
// kustomize passes over a target that matches nothing.
func (r *resolver) editsOf(k kustypes.Kustomization, root, folder string) ([]kustypes.Kustomization, error) {
	edit := kustypes.Kustomization{Images: k.Images, Labels: k.Labels, CommonAnnotations: k.CommonAnnotations}
	var patches []kustypes.Patch
	//nolint:staticcheck // kustomize still reads these fields
	{
		edit.CommonLabels = k.CommonLabels
		for _, written := range k.PatchesStrategicMerge {
			if strings.ContainsAny(string(written), "\n{") {
				patches = append(patches, kustypes.Patch{Patch: string(written)})
			} else {
				patches = append(patches, kustypes.Patch{Path: string(written)})
			}
		}
		patches = slices.Concat(patches, k.Patches, k.PatchesJson6902)
	}
	for _, patch := range patches {
		if patch.Path != "" {
			file, err := checkout.Join(root, folder, patch.Path)
			if err != nil {
				return nil, err
			}
			text, err := r.workspace.Text(file)
			if patch.Path, patch.Patch = "", string(text); err != nil {
				return nil, err
			}
		}
		aimed, err := aim(patch)
		if edit.Patches = append(edit.Patches, aimed...); err != nil {
			return nil, err
		}
	}
	if edit.CheckEmpty() != nil {
		return nil, nil //nolint:nilerr // it only tells that there is no edit
	}
	return []kustypes.Kustomization{edit}, nil
}

// aim leaves the namespace out of a target, since a rendered object need not name its own.
func aim(patch kustypes.Patch) (aimed []kustypes.Patch, err error) {
	if patch.Target != nil {
		patch.Target.Namespace = ""
		return []kustypes.Patch{patch}, nil
	}
	objects, err := provider.NewDefaultDepProvider().GetResourceFactory().SliceFromBytes([]byte(patch.Patch))
	for _, o := range objects {
		target := &kustypes.Selector{ResId: resid.NewResId(o.GetGvk(), o.GetName())}
		aimed = append(aimed, kustypes.Patch{Patch: o.MustYaml(), Target: target, Options: patch.Options})
	}
	return aimed, err
}

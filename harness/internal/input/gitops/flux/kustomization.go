package flux

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"

	kustomizev1 "github.com/fluxcd/kustomize-controller/api/v1"
	fluxkustomize "github.com/fluxcd/pkg/kustomize"

	"github.com/seatrial/seatrial/harness/internal/input/gitops/checkout"
)

// kustomization is the part of a spec that Flux's generator does not read.
type kustomization struct {
	Path                    string
	SourceRef               reference
	Components              []string
	IgnoreMissingComponents bool
	PostBuild               *kustomizev1.PostBuild
}

func readKustomization(definition checkout.Object) (spec kustomization, err error) {
	err = checkout.Decode(definition.Object["spec"], &spec)
	spec.SourceRef = spec.SourceRef.from(definition)
	return spec, err
}

func (c *cluster) hasInputs(b *build) bool {
	if isResourceSet(b.definition) {
		return !hasProviders(b.definition)
	}
	spec, _ := readKustomization(b.definition)
	wanted := []reference{spec.SourceRef}
	if spec.PostBuild != nil {
		for _, from := range spec.PostBuild.SubstituteFrom {
			wanted = append(wanted, reference{Kind: from.Kind, Name: from.Name}.from(b.definition))
		}
	}
	return !slices.ContainsFunc(wanted, func(r reference) bool {
		_, exists := c.inCluster(r, b.definition)
		return !exists && r.Name != bootstrapSource
	})
}

// apply gives the objects of a Kustomization, as flux build does.
func (c *cluster) apply(ctx context.Context, definition checkout.Object) ([]checkout.Object, error) {
	spec, err := readKustomization(definition)
	if err = cmp.Or(c.workspace.Check(definition), err, checkVariables(spec.Path, spec.SourceRef.Name)); err != nil {
		return nil, err
	}
	root, err := c.files(ctx, spec.SourceRef, definition, spec.Path)
	if err != nil {
		return nil, err
	}
	folder, err := checkout.Join(root, root, spec.Path)
	if err != nil {
		return nil, fmt.Errorf("path: %w", err)
	}
	c.workspace.OmitIfEmpty(definition, folder)
	overlay, _ := definition.Object["spec"].(map[string]any)
	build := checkout.Build{Root: root, Folder: folder, Overlay: maps.Clone(overlay), Trail: definition.Below()}
	if spec.IgnoreMissingComponents {
		// The generator would look for them beside its copy of the kustomization file.
		present := []any{}
		for _, component := range spec.Components {
			if _, err := checkout.Join(root, folder, component); !errors.Is(err, fs.ErrNotExist) {
				present = append(present, component)
			}
		}
		build.Overlay["components"], build.Overlay["ignoreMissingComponents"] = present, false
	}
	if checkout.KustomizationIn(folder) == "" {
		ignore, _ := c.inCluster(spec.SourceRef, definition)
		if build.Resources, err = c.resources(ctx, root, folder, ignore.Text("spec", "ignore")); err != nil {
			return nil, err
		}
	}
	built, err := c.workspace.Build(build)
	if err != nil {
		return nil, err
	}
	objects := make([]checkout.Object, len(built))
	for i, made := range built {
		objects[i] = made.Object
	}
	if spec.PostBuild == nil {
		return objects, nil
	}
	vars, err := c.variables(definition, spec.PostBuild, objects)
	if err != nil {
		return nil, err
	}
	for i, made := range built {
		changed, err := fluxkustomize.SubstituteVariables(ctx, nil, vars.kustomizationFor(made.Object), made.Resource,
			fluxkustomize.SubstituteWithDryRun(true), fluxkustomize.SubstituteWithAlways(vars.always),
			fluxkustomize.SubstituteWithStrict(c.Gates.isStrict() && vars.areComplete()))
		if err == nil && changed != nil {
			objects[i].Object = nil
			err = checkout.Decode(changed, &objects[i].Object)
		}
		if err != nil {
			return nil, fmt.Errorf("postBuild: %w", c.substitutionError(made.Object, vars, err))
		}
	}
	return objects, nil
}

package main

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"

	kustomizev1 "github.com/fluxcd/kustomize-controller/api/v1"

	"github.com/seatrial/seatrial/harness/internal/command"
	"github.com/seatrial/seatrial/harness/internal/input/gitops/checkout"
	"github.com/seatrial/seatrial/harness/internal/input/gitops/flux"
	"github.com/seatrial/seatrial/harness/internal/input/gitops/release"
)

// remoteBase matches a line of a kustomization file that would have flux build download something.
var remoteBase = regexp.MustCompile(`(?m)^\s*- *["']?([a-z+]+://|git@|github\.com)`)

// compare has flux build each Kustomization. Every HelmRelease and Kustomization that it gives must be among seatrial's objects, with the same spec.
func (s survey) compare(ctx context.Context, w *checkout.Workspace, releases []*release.Release) error {
	counts, seen := map[string]int{}, map[*release.Neighbors]bool{}
	for _, r := range releases {
		if r.Tool != release.Flux || r.Neighbors == nil || seen[r.Neighbors] {
			continue
		}
		applied := r.Neighbors.Objects
		seen[r.Neighbors] = true
		for _, kustomization := range applied {
			folder, err := checkout.Join(w.Root, w.Root, kustomization.Text("spec", "path"))
			switch {
			case !flux.IsKustomization(kustomization):
				continue
			case err != nil || hasRemoteBase(ctx, w, folder):
				counts["Kustomizations left out"]++
				continue
			}
			built, err := s.build(ctx, w, kustomization, folder, applied)
			if err != nil {
				fmt.Printf("  flux build fails  %s: %v\n", kustomization.ID(), err)
				counts["Kustomizations that flux does not build"]++
			}
			for _, theirs := range built {
				if theirs.GetKind() != "HelmRelease" && !flux.IsKustomization(theirs) {
					continue
				}
				if slices.ContainsFunc(applied, func(ours checkout.Object) bool {
					return ours.ID() == theirs.ID() && reflect.DeepEqual(ours.Object["spec"], theirs.Object["spec"])
				}) {
					counts[theirs.GetKind()+"s equal"]++
				} else {
					fmt.Printf("  differs  %s of %s\n", theirs.ID(), kustomization.ID())
					counts[theirs.GetKind()+"s different"]++
				}
			}
		}
	}
	for _, what := range slices.Sorted(maps.Keys(counts)) {
		fmt.Printf("  %d %s\n", counts[what], what)
	}
	return nil
}

func hasRemoteBase(ctx context.Context, w *checkout.Workspace, folder string) bool {
	files := w.Closure(w.Root, folder).Files
	if len(files) == 0 {
		_ = checkout.Walk(ctx, folder, func(file string, _ bool) error { // flux build will say what is wrong
			files = append(files, w.Closure(w.Root, file).Files...)
			return nil
		})
	}
	return slices.ContainsFunc(files, func(file string) bool {
		text, _ := w.Text(file)
		return strings.HasPrefix(strings.ToLower(filepath.Base(file)), "kustomization") && remoteBase.Match(text)
	})
}

// build writes the variables of substituteFrom into the Kustomization, since flux build --dry-run reads them from no file.
func (s survey) build(ctx context.Context, w *checkout.Workspace, kustomization checkout.Object, folder string, applied []checkout.Object) ([]checkout.Object, error) {
	var typed kustomizev1.Kustomization
	if err := checkout.Decode(kustomization.Object, &typed); err != nil {
		return nil, err
	}
	if own := typed.Spec.PostBuild; own != nil {
		vars := map[string]string{}
		for _, from := range own.SubstituteFrom {
			for _, object := range applied {
				if kind, name := object.Makes(); kind == from.Kind && name == from.Name {
					data, _ := object.Data() // a mistake shows as a difference
					maps.Copy(vars, data.Values)
				}
			}
		}
		maps.Copy(vars, own.Substitute)
		own.Substitute, own.SubstituteFrom = vars, nil
	}
	file := filepath.Join(w.Scratch, "kustomization.json")
	data, err := json.Marshal(typed)
	if err == nil {
		err = os.WriteFile(file, data, 0o600)
	}
	if err != nil {
		return nil, err
	}
	build := command.New(s.flux, "build", "kustomization", typed.Name, "--dry-run", "--path", folder, "--kustomization-file", file)
	if build.Env = []string{"KUBECONFIG=" + os.DevNull}; typed.Namespace != "" {
		build.Args = append(build.Args, "--namespace", typed.Namespace)
	}
	text, err := build.Output(ctx)
	if err == nil {
		err = os.WriteFile(file, []byte(text), 0o600)
	}
	if err != nil {
		return nil, err
	}
	built, _, err := w.Read(file)
	return built, err
}

// Command renderings compares what lint renders, with all its shortcuts, with what real helm commands render.
//
//	go run ./harness/internal/tools/renderings --helm3 PATH --helm4 PATH CHART...
//
// It takes each chart with its defaults and with each file of ci/, for an install and for an upgrade. It fetches nothing.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/command"
	"github.com/seatrial/seatrial/harness/internal/env/images"
	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/internal/input/source"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/render"
)

// outcome is how one rendering compares.
type outcome string

const (
	same       outcome = "the same objects"
	sameRandom outcome = "the same but for what Helm draws anew each time"
	bothRefuse outcome = "refused by both"
	differs    outcome = "DIFFERENT"
)

func main() {
	helm3, helm4 := flag.String("helm3", "", "the helm command of version 3"), flag.String("helm4", "", "the helm command of version 4")
	flag.Parse()
	s := survey{helms: []string{*helm3, *helm4}, counts: map[outcome]int{}}
	for _, folder := range flag.Args() {
		if err := s.add(context.Background(), folder); err != nil {
			log.Fatalf("%s: %v", folder, err)
		}
	}
	fmt.Printf("%d charts\n", flag.NArg())
	for _, kind := range slices.Sorted(maps.Keys(s.counts)) {
		fmt.Printf("%5d %s\n", s.counts[kind], kind)
	}
	if s.counts[differs] > 0 {
		os.Exit(1)
	}
}

type survey struct {
	// helms has version 3, and then 4.
	helms  []string
	counts map[outcome]int
}

func (s survey) add(ctx context.Context, folder string) error {
	loaded, err := source.NewLoader(source.Options{Offline: true}).LoadNear(ctx, ".", source.Ref{Chart: folder})
	if err != nil {
		return err
	}
	files, err := filepath.Glob(filepath.Join(folder, "ci", "*-values.yaml"))
	if err != nil {
		return err
	}
	cluster := render.For(images.DefaultKubernetes).Cached()
	for _, file := range slices.Insert(files, 0, os.DevNull) {
		release := chart.Release{Name: "app", Namespace: "apps", Chart: loaded}
		if release.Values, err = readValues(file); err != nil {
			return err
		}
		for i, helm := range s.helms {
			for _, release.Revision = range []int{1, 2} {
				release.Helm4 = i == 1
				args := []string{
					"template", release.Name, folder, "--namespace", release.Namespace, "--values", file, "--include-crds",
					"--kube-version", cluster.Kubernetes, "--api-versions", strings.Join(cluster.Served(), ","),
					fmt.Sprint("--is-upgrade=", release.Revision > 1),
				}
				kind, detail := compare(ctx, render.New(release, cluster), command.New(helm, args...))
				if s.counts[kind]++; kind == differs {
					fmt.Printf("%s, %s, Helm %d, revision %d: %s\n", folder, filepath.Base(file), 3+i, release.Revision, detail)
				}
			}
		}
	}
	return nil
}

func readValues(file string) (chart.Values, error) {
	text, err := os.ReadFile(file)
	if err != nil {
		return chart.Values{}, err
	}
	tree, err := chart.ReadValuesFile(file, text)
	if err != nil {
		return chart.Values{}, err
	}
	return chart.NewValues(tree)
}

func compare(ctx context.Context, renderer render.Renderer, helm command.Command) (_ outcome, detail string) {
	objects, ownErr := renderer.Draw(0)
	ownErr = errors.Join(renderer.Vet(), ownErr)
	theirs, theirErr := helmFields(ctx, helm)
	switch {
	case ownErr != nil && theirErr != nil:
		return bothRefuse, ""
	case ownErr != nil || theirErr != nil:
		return differs, fmt.Sprintf("lint: %v; helm: %v", ownErr, theirErr)
	}
	objects = slices.DeleteFunc(objects, manifest.Object.IsDropped) // lint keeps those, to report them
	paths := fieldsOf(objects).Differences(theirs)
	if len(paths) == 0 {
		return same, ""
	}
	// Helm may draw alike a few times, as for the order of two keys.
	const tries = 20
	for try := 0; try < tries && len(paths) > 0; try++ {
		again, _ := helmFields(ctx, helm)
		random := theirs.Differences(again)
		paths = slices.DeleteFunc(paths, func(path string) bool { return slices.Contains(random, path) })
	}
	if len(paths) == 0 {
		return sameRandom, ""
	}
	return differs, strings.Join(paths[:min(len(paths), 5)], ", ")
}

func helmFields(ctx context.Context, helm command.Command) (manifest.Fields, error) {
	var text strings.Builder
	helm.Stdout = &text
	if err := helm.Run(ctx); err != nil {
		return nil, err
	}
	objects, err := manifest.Parse(text.String(), "")
	return fieldsOf(objects), err
}

// fieldsOf has every value of every object, with lists in their order. An object goes by its place, since its name may be random.
func fieldsOf(objects manifest.Manifest) manifest.Fields {
	fields, counts := manifest.Fields{}, map[string]int{}
	for _, object := range objects {
		place := object.Ref.Kind() + " in " + object.Template
		if object.Ref.Kind() == "CustomResourceDefinition" {
			place = string(object.Ref) // helm template does not always say which file it is from
		}
		counts[place]++
		flatten(fields, fmt.Sprint(place, " #", counts[place], " "), object.Body.Object)
	}
	return fields
}

func flatten(into manifest.Fields, path string, value any) {
	switch value := value.(type) {
	case map[string]any:
		into[path] = "map"
		for key, child := range value {
			flatten(into, path+"."+key, child)
		}
	case []any:
		into[path] = "list"
		for i, item := range value {
			flatten(into, fmt.Sprintf("%s[%d]", path, i), item)
		}
	default:
		into[path] = fmt.Sprintf("%#v", value)
	}
}

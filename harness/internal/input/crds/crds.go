// Package crds reads CustomResourceDefinitions that were written for another cluster, and makes them fit for a test cluster.
package crds

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/internal/input/yamlfile"
	"github.com/seatrial/seatrial/harness/internal/manifest"
)

const (
	kind       = "CustomResourceDefinition"
	apiVersion = "apiextensions.k8s.io/v1"
)

var kindLine = regexp.MustCompile(`kind["']?: *["']?` + kind)

// Mentioned reports whether a text seems to hold a CRD, whether or not it parses.
func Mentioned(text []byte) bool { return kindLine.Match(text) }

// Parse is Among for a file of YAML or JSON.
func Parse(file string, data []byte) (manifest.Manifest, error) {
	text, err := yamlfile.UTF8(file, data)
	if err != nil {
		return nil, err
	}
	objects, err := manifest.ParseFile(string(text), file)
	if err != nil {
		return nil, cmp.Or(yamlfile.CheckSyntax(file, text), chart.WithoutInput(err))
	}
	found, err := Among(objects)
	if err != nil {
		return nil, yamlfile.Problem{File: file, Err: err}
	}
	return found, nil
}

// Among picks the CRDs, each ForTestCluster. One that names no kind is a patch for another, and is left out.
func Among(objects manifest.Manifest) (found manifest.Manifest, err error) {
	for _, o := range objects.ParentsFirst() {
		switch {
		case o.Defines().Kind == "":
		case o.Body.GetAPIVersion() != apiVersion:
			return nil, fmt.Errorf("%s has apiVersion %q, and a cluster takes only %s", o.Ref, o.Body.GetAPIVersion(), apiVersion)
		default:
			found = append(found, manifest.New(ForTestCluster(o.Body), ""))
		}
	}
	return found, nil
}

// ForTestCluster leaves out what ties a CRD to its cluster or its release, and its conversion webhook, which is not there.
// The result shares the schemas with the original.
func ForTestCluster(crd *unstructured.Unstructured) *unstructured.Unstructured {
	spec, _ := crd.Object["spec"].(map[string]any)
	spec = maps.Clone(spec)
	delete(spec, "conversion")
	fit := &unstructured.Unstructured{Object: map[string]any{"apiVersion": crd.GetAPIVersion(), "kind": kind, "spec": spec}}
	fit.SetName(crd.GetName())
	fit.SetAnnotations(crd.GetAnnotations())
	return fit
}

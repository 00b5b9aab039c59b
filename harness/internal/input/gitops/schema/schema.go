// Package schema knows the kinds of Flux and Argo CD and their fields, and finds the mistakes in an object. It reads no file.
package schema

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"

	kustypes "sigs.k8s.io/kustomize/api/types"

	"github.com/seatrial/seatrial/harness/internal/input/yamlfile"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/suggest"
)

// What stands in an object for a value that is not known. It passes for a value of any type.
const (
	// Placeholder is for a value that is encrypted, or kept outside the repository. It is also a valid name and host name.
	Placeholder = "seatrial-placeholder"
	// UnknownVariable goes before the name of a variable that only a ConfigMap outside the repository could give.
	UnknownVariable = "seatrial-unknown-variable-"
)

// Check finds the mistakes in a document for which Identify gives a kind. Any other has none.
func Check(tree map[string]any) []Mistake {
	kind := Identify(tree)
	if kind == nil {
		return nil
	}
	apiVersions := lists.Map(kind.versions, func(v version) string { return strings.TrimPrefix(kind.Group+"/"+v.name, "/") })
	apiVersion, _ := tree["apiVersion"].(string)
	own := kind.versions[max(0, slices.Index(apiVersions, apiVersion))]
	var c checker
	c.check(shapes()[kindVersion{kind, own.name}], tree, nil)
	// A field that is missing is most likely among those that are misspelt.
	fields := c.mistakes
	c.mistakes = nil
	c.checkHeader(tree, "apiVersion", apiVersions, len(fields) == 0)
	c.checkHeader(tree, "kind", []string{kind.Name}, len(fields) == 0)
	if metadata, _ := tree["metadata"].(map[string]any); len(fields) == 0 && (metadata["name"] == nil || metadata["name"] == "") {
		c.complain(yamlfile.Path{"metadata"}, nil, errors.New("metadata.name is missing"))
	}
	return append(c.mistakes, fields...)
}

func (c *checker) checkHeader(tree map[string]any, key string, valid []string, isRequired bool) {
	switch value, _ := tree[key].(string); {
	case value == "" && isRequired:
		c.complain(yamlfile.Path{key}, nil, fmt.Errorf("%s is missing: it should be %s", key, valid[0]))
	case value != "" && !slices.Contains(valid, value):
		c.complain(yamlfile.Path{key}, value, suggest.Unknown(key, value, valid))
	}
}

var kustomizationFile = sync.OnceValue(func() *shape {
	return shapeOf(reflect.TypeFor[kustypes.Kustomization]()).with(written("kustomization.yaml"))
})

// CheckKustomizationFile finds the mistakes in the document of a kustomization.yaml.
// Flux takes a number for a text in the file that it starts from, and kustomize does not, so only isStrict finds that.
func CheckKustomizationFile(document any, isStrict bool) []Mistake {
	c := checker{ignoresCase: true, takesAnyScalar: !isStrict}
	tree, _ := document.(map[string]any)
	c.checkHeader(tree, "kind", []string{kustypes.KustomizationKind, kustypes.ComponentKind}, false)
	switch {
	case tree["kind"] == kustypes.ComponentKind:
		c.checkHeader(tree, "apiVersion", []string{kustypes.ComponentVersion}, false)
	case len(c.mistakes) == 0:
		c.checkHeader(tree, "apiVersion", []string{kustypes.KustomizationVersion}, false)
	}
	c.check(kustomizationFile(), document, nil)
	return c.mistakes
}

// CheckSourceFile finds the mistakes in the document of an .argocd-source.yaml.
func CheckSourceFile(document any) []Mistake {
	var c checker
	c.check(written(".argocd-source.yaml"), document, nil)
	return c.mistakes
}

package manifest

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/kubernetes/scheme"
)

// Label is a label that an object, or one of its templates or selectors, sets.
type Label struct{ Path, Key, Value string }

var labelPath = regexp.MustCompile(`^(?:(?:.*\.)?(?:metadata\.labels|matchLabels|nodeSelector)|spec\.selector)\.(.+)$`)

// Labels lists them by path. It takes in whatever looks like one, in any kind.
func (f Fields) Labels() []Label {
	var found []Label
	for _, path := range slices.Sorted(maps.Keys(f)) {
		if match := labelPath.FindStringSubmatch(path); match != nil {
			found = append(found, Label{Path: path, Key: match[1], Value: f[path]})
		}
	}
	return found
}

// HasValidKey reports whether the API server accepts the label's key.
func (l Label) HasValidKey() bool { return len(validation.IsQualifiedName(l.Key)) == 0 }

// CheckedLabels lists the labels that the API server is sure to validate.
func (o Object) CheckedLabels() (found []Label) {
	if o.Body == nil {
		return nil
	}
	var paths [][]string
	for _, path := range metadataPaths(o.Body) {
		paths = append(paths, append(path, "labels"))
	}
	switch kind := o.Body.GetKind(); {
	case !scheme.Scheme.Recognizes(o.Body.GroupVersionKind()):
	case kind == "Service":
		paths = append(paths, []string{"spec", "selector"})
	default:
		paths = append(paths, []string{"spec", "selector", "matchLabels"}, append(templatePath(kind), "spec", "nodeSelector"))
	}
	for _, path := range paths {
		entries := nested(o.Body.Object, path...)
		for _, key := range slices.Sorted(maps.Keys(entries)) {
			if value, isText := entries[key].(string); isText {
				found = append(found, Label{Path: strings.Join(path, ".") + "." + key, Key: key, Value: value})
			}
		}
	}
	return found
}

// metadataPaths leads to an object's metadata, and to that of a built-in kind's pod template.
func metadataPaths(body *unstructured.Unstructured) [][]string {
	paths := [][]string{{"metadata"}}
	if template := templatePath(body.GetKind()); template != nil && scheme.Scheme.Recognizes(body.GroupVersionKind()) {
		paths = append(paths, append(template, "metadata"))
	}
	return paths
}

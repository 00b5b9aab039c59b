package apiserver

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/manifest"

	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/kubernetes/scheme"
)

// Label is a label that an object, or one of its templates or selectors, sets.
type Label struct{ Path, Key, Value string }

var labelPath = regexp.MustCompile(`^(?:(?:.*\.)?(?:metadata\.labels|matchLabels|nodeSelector)|spec\.selector)\.(.+)$`)

// PossibleLabels lists them by path. It takes in whatever looks like one, in any kind.
func PossibleLabels(f manifest.Fields) []Label {
	var found []Label
	for _, path := range slices.Sorted(maps.Keys(f)) {
		if match := labelPath.FindStringSubmatch(path); match != nil {
			found = append(found, Label{Path: path, Key: match[1], Value: f[path]})
		}
	}
	return found
}

// HasValidValue reports whether the API server accepts the label's value.
func (l Label) HasValidValue() bool { return len(validation.IsValidLabelValue(l.Value)) == 0 }

// HasPlus reports whether the value has a +, as a version with build metadata does.
func (l Label) HasPlus() bool { return strings.Contains(l.Value, "+") }

// InvalidLabels lists the labels that the API server is sure to validate, and refuses.
func InvalidLabels(o manifest.Object) []Label { return manifest.Once(o, invalidLabels) }

func invalidLabels(o manifest.Object) (found []Label) {
	var paths [][]string
	for _, path := range metadataPaths(o) {
		paths = append(paths, append(path, "labels"))
	}
	switch kind := o.Body.GetKind(); {
	case !scheme.Scheme.Recognizes(o.Body.GroupVersionKind()):
	case kind == "Service":
		paths = append(paths, []string{"spec", "selector"})
	default:
		paths = append(paths, []string{"spec", "selector", "matchLabels"}, strings.Split(o.PodField("nodeSelector"), "."))
	}
	for _, path := range paths {
		entries := o.Mapping(path...)
		for _, key := range slices.Sorted(maps.Keys(entries)) {
			value, isText := entries[key].(string)
			if isText && len(validation.IsQualifiedName(key))+len(validation.IsValidLabelValue(value)) > 0 {
				found = append(found, Label{Path: strings.Join(path, ".") + "." + key, Key: key, Value: value})
			}
		}
	}
	return found
}

// metadataPaths leads to an object's metadata, and to that of a built-in kind's pod template.
func metadataPaths(o manifest.Object) [][]string {
	paths := [][]string{{"metadata"}}
	template, hasTemplate := strings.CutSuffix(o.TemplateField("spec"), ".spec")
	if hasTemplate && scheme.Scheme.Recognizes(o.Body.GroupVersionKind()) {
		paths = append(paths, strings.Split(template+".metadata", "."))
	}
	return paths
}

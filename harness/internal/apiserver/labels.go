package apiserver

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
)

// Label is a label that an object, or one of its templates or selectors, sets.
type Label struct{ Path, Key, Value string }

var (
	labelPath  = regexp.MustCompile(`^(?:(?:.*\.)?(?:metadata\.labels|matchLabels|nodeSelector)|spec\.selector)\.(.+)$`)
	labelField = regexp.MustCompile(`(?i)(?:labels|selector)$`)
)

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

// takeLabels parts the labels that the server refuses from its other refusals. It names a label's text, and not its path.
func takeLabels(o manifest.Object, refusals []Refusal) (labels []Label, others []Refusal) {
	for _, refusal := range refusals {
		var named []Label
		if refusal.Type == field.ErrorTypeInvalid && labelField.MatchString(refusal.Field) {
			named = lists.Filter(PossibleLabels(manifest.FieldsOf(o.Body.Object)), func(l Label) bool {
				return l.Value == refusal.Value && !l.HasValidValue() || l.Key == refusal.Value && len(validation.IsQualifiedName(l.Key)) > 0
			})
		}
		if labels = append(labels, named...); len(named) == 0 {
			others = append(others, refusal)
		}
	}
	if len(labels) > 0 {
		others = slices.DeleteFunc(others, func(r Refusal) bool { return r.Detail == "invalid label selector" })
	}
	return lists.Unique(labels), others
}

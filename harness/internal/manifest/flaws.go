package manifest

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

func flaws(body *unstructured.Unstructured) []Flaw {
	return slices.Concat(unquotedMetadata(body), capitalsInName(body))
}

func unquotedMetadata(body *unstructured.Unstructured) []Flaw {
	var found []Flaw
	for _, section := range []string{"annotations", "labels"} {
		entries, _, _ := unstructured.NestedMap(body.Object, "metadata", section)
		for _, key := range slices.Sorted(maps.Keys(entries)) {
			switch value := entries[key].(type) {
			case int64, float64, bool:
				found = append(found, Flaw{
					Problem: fmt.Sprintf("has %s: %v without quotes, and %s must be strings", key, value, section),
					Fix:     fmt.Sprintf(`write %s: "%v".`, key, value),
					Refusal: "cannot unmarshal|expected string|non-string",
				})
			}
		}
	}
	return found
}

func capitalsInName(body *unstructured.Unstructured) []Flaw {
	name := body.GetName()
	rbac := body.GroupVersionKind().Group == "rbac.authorization.k8s.io" // its names may be almost anything
	if rbac || name == strings.ToLower(name) {
		return nil
	}
	return []Flaw{{
		Problem: "has capitals in its name, which the API server refuses",
		Fix:     fmt.Sprintf("name it %q, and change what refers to it.", strings.ToLower(name)),
		Refusal: regexp.QuoteMeta(name) + `\\?": a lowercase`,
	}}
}

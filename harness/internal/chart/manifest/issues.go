package manifest

import (
	"bytes"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/harness/timeline"
)

func issues(body *unstructured.Unstructured, document []byte) []Issue {
	return slices.Concat(unquotedMetadata(body), capitalsInName(body), repeatedKeys(document), repeatedVariables(body), unknownFields(body), podDeadline(body))
}

const initDeadlineFix = "give the init container a time-out of its own, and the Deployment a progressDeadlineSeconds."

var repeatedKey = regexp.MustCompile(`key "(.*)" already set in map`)

func repeatedKeys(document []byte) []Issue {
	_, err := yaml.YAMLToJSONStrict(document)
	// A key that overrides one of a YAML merge gives the same error, and is valid.
	if err == nil || bytes.Contains(document, []byte("<<:")) {
		return nil
	}
	var found []Issue
	for _, match := range repeatedKey.FindAllStringSubmatch(err.Error(), -1) {
		found = append(found, Issue{
			Problem: fmt.Sprintf("has the key %q twice in one mapping", match[1]),
			Fix:     "write it once. Often a helper and the template itself both write it.",
			Refusal: "already defined",
			Passing: "This engine kept the last one. Flux refuses the whole chart.",
		})
	}
	return slices.Compact(found)
}

func repeatedVariables(body *unstructured.Unstructured) []Issue {
	pod := podSpec(body)
	if pod == nil {
		return nil
	}
	var found []Issue
	for _, container := range slices.Concat(pod.InitContainers, pod.Containers) {
		count := map[string]int{}
		for _, variable := range container.Env {
			if count[variable.Name]++; count[variable.Name] == 2 {
				found = append(found, Issue{
					Problem: fmt.Sprintf("sets %s twice in container %s", variable.Name, container.Name),
					Fix:     "set it once: merge the chart's variables with the user's before writing them.",
					Refusal: "duplicate entries",
					Passing: "This engine let the last one take effect. Server-side apply, which Helm 4 and Flux use, refuses it.",
				})
			}
		}
	}
	return found
}

var unknownField = regexp.MustCompile(`unknown field "([^"]+)"`)

func unknownFields(body *unstructured.Unstructured) []Issue {
	typed, err := scheme.Scheme.New(body.GroupVersionKind())
	if err != nil {
		return nil // no built-in kind
	}
	if err = runtime.DefaultUnstructuredConverter.FromUnstructuredWithValidation(body.Object, typed, true); err == nil {
		return nil
	}
	var found []Issue
	for _, match := range unknownField.FindAllStringSubmatch(err.Error(), -1) {
		issue := Issue{
			Problem: fmt.Sprintf("has %s, and there is no such field", match[1]),
			Fix:     "remove it, or check its spelling and indentation.",
			Refusal: "field not declared in schema|unknown field",
			Passing: "The API server dropped the field, so it has no effect. Server-side apply, which Helm 4 and Flux use, refuses it.",
		}
		if strings.HasSuffix(match[1], "].activeDeadlineSeconds") {
			issue.Fix = initDeadlineFix
		}
		found = append(found, issue)
	}
	return found
}

func podDeadline(body *unstructured.Unstructured) []Issue {
	runsForEver := IsWorkload(timeline.NewRef(body.GetKind(), ""))
	if pod := podSpec(body); !runsForEver || pod == nil || pod.ActiveDeadlineSeconds == nil {
		return nil
	}
	return []Issue{{
		Problem: "has activeDeadlineSeconds on its pod template, which only pods that are meant to end may have",
		Fix:     initDeadlineFix,
		Refusal: "activeDeadlineSeconds",
	}}
}

func unquotedMetadata(body *unstructured.Unstructured) []Issue {
	var found []Issue
	for _, section := range []string{"annotations", "labels"} {
		entries, _, _ := unstructured.NestedMap(body.Object, "metadata", section)
		for _, key := range slices.Sorted(maps.Keys(entries)) {
			switch value := entries[key].(type) {
			case int64, float64, bool:
				found = append(found, Issue{
					Problem: fmt.Sprintf("has %s: %v without quotes, and %s must be strings", key, value, section),
					Fix:     fmt.Sprintf(`write %s: "%v".`, key, value),
					Refusal: "cannot unmarshal|expected string|non-string",
				})
			}
		}
	}
	return found
}

func capitalsInName(body *unstructured.Unstructured) []Issue {
	name := body.GetName()
	rbac := body.GroupVersionKind().Group == "rbac.authorization.k8s.io" // its names may be almost anything
	if rbac || name == strings.ToLower(name) {
		return nil
	}
	return []Issue{{
		Problem: "has capitals in its name, which the API server refuses",
		Fix:     fmt.Sprintf("name it %q, and change what refers to it.", strings.ToLower(name)),
		Refusal: regexp.QuoteMeta(name) + `\\?": a lowercase`,
	}}
}

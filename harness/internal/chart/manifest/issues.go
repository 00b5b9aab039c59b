package manifest

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/kubernetes/scheme"
)

const serverSideRefuses = "Server-side apply, which Helm 4 and Flux use, refuses it."

// issues runs for every object of every rendering. It looks into the content of built-in kinds only, since CRDs run to megabytes.
func issues(body *unstructured.Unstructured, pod *corev1.PodSpec) []Issue {
	builtIn := scheme.Scheme.Recognizes(body.GroupVersionKind())
	found := slices.Concat(missingType(body), unquotedMetadata(body), badName(body), badAnnotations(body), podIssues(body, pod, builtIn))
	if builtIn {
		found = slices.Concat(found, schemaIssues(body), selectorIssues(body), servicePortIssues(body), dataIssues(body), specConflicts(body))
	}
	return found
}

// nested reads a mapping without copying it. It is nil if there is none.
func nested(fields map[string]any, path ...string) map[string]any {
	for _, key := range path {
		fields, _ = fields[key].(map[string]any)
	}
	return fields
}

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
	found := slices.Concat(missingType(body), unquotedMetadata(body), badName(body), generatedName(body), forcedSync(body), badAnnotations(body), podIssues(body, pod, builtIn))
	if builtIn {
		found = slices.Concat(found, schemaIssues(body), selectorIssues(body), servicePortIssues(body), dataIssues(body), specConflicts(body))
	}
	return found
}

// markingNulls sets OfNull on those of an object's issues that it would not have without its nulls.
func markingNulls(found []Issue, body *unstructured.Unstructured) []Issue {
	if len(found) == 0 {
		return nil
	}
	pruned := body.DeepCopy()
	if !pruneNulls(pruned.Object) {
		return found
	}
	lasting := issues(pruned, podSpec(pruned))
	for i, issue := range found {
		lasts := slices.ContainsFunc(lasting, func(other Issue) bool { return other.Field == issue.Field && other.Refusal == issue.Refusal })
		if found[i].OfNull = !lasts; !lasts && issue.RefusedBy == APIServer {
			found[i].Fix = "leave out the key whose value is null. This engine sends the null, and the API server reads it as zero or empty."
		}
	}
	return found
}

// pruneNulls removes each key whose value is null, as kubectl apply does, and reports whether there was one.
func pruneNulls(value any) (pruned bool) {
	switch value := value.(type) {
	case map[string]any:
		for key, child := range value {
			if child == nil {
				delete(value, key)
			}
			pruned = child == nil || pruneNulls(child) || pruned
		}
	case []any:
		for _, item := range value {
			pruned = pruneNulls(item) || pruned
		}
	}
	return pruned
}

// nested reads a mapping without copying it. It is nil if there is none.
func nested(fields map[string]any, path ...string) map[string]any {
	for _, key := range path {
		fields, _ = fields[key].(map[string]any)
	}
	return fields
}

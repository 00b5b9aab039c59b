// Package apiserver says, with no cluster, what the API server would refuse in an object or in a change to one.
// It also knows the mistakes that only some ways of applying an object refuse.
package apiserver

import (
	"fmt"
	"slices"

	"github.com/seatrial/seatrial/harness/internal/manifest"

	"k8s.io/client-go/kubernetes/scheme"
)

const serverSideRefuses = "Server-side apply, which Helm 4 and Flux use, refuses it."

// Issues lists the mistakes in an object that can be seen without a cluster.
// They are found once, however many engines and steps render the object. Callers must not change the list.
func Issues(o manifest.Object) []Issue {
	return manifest.Once(o, func(o manifest.Object) []Issue {
		return append(markingNulls(issues(o), o), repeatedKeys(o)...)
	})
}

// WithIssues gives the object with issues that are known already, as where its body has been redacted, or comes from a cluster.
func WithIssues(o manifest.Object, known []Issue) manifest.Object { return manifest.Knowing(o, known) }

// issues looks into the content of built-in kinds only, since CRDs run to megabytes.
func issues(o manifest.Object) []Issue {
	builtIn := scheme.Scheme.Recognizes(o.Body.GroupVersionKind())
	found := slices.Concat(missingType(o), unquotedMetadata(o), badName(o), generatedName(o), forcedSync(o), badAnnotations(o), podIssues(o, builtIn))
	if builtIn {
		found = slices.Concat(found, schemaIssues(o), selectorIssues(o), servicePortIssues(o), dataIssues(o), specConflicts(o))
	}
	return found
}

// markingNulls sets OfNull on those of an object's issues that it would not have without its nulls.
func markingNulls(found []Issue, o manifest.Object) []Issue {
	if len(found) == 0 {
		return nil
	}
	pruned := o.Body.DeepCopy()
	if !pruneNulls(pruned.Object) {
		return found
	}
	lasting := issues(manifest.Object{Ref: o.Ref, Body: pruned})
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

func repeatedKeys(o manifest.Object) (found []Issue) {
	for _, repeated := range o.RepeatedKeys {
		found = append(found, Issue{
			Problem: fmt.Sprintf("has the key %q twice in one mapping", repeated.Key),
			Fix:     "write it once. Often a helper and the template itself both write it.",
			Field:   repeated.Path,
			Refusal: "already defined", RefusedBy: Kustomize,
			Passing: "This engine keeps the last one. Flux refuses the whole chart.",
		})
	}
	return found
}

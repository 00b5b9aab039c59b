package apiserver

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/version"

	"github.com/seatrial/seatrial/harness/internal/manifest"

	"k8s.io/client-go/kubernetes/scheme"
)

const serverSideRefuses = "Server-side apply, which Helm 4 and Flux use, refuses it."

// Issues lists the mistakes in an object that can be seen without a cluster.
// They are found once, however many engines and steps render the object. Callers must not change the list.
func Issues(o manifest.Object) []Issue {
	if o.Body == nil {
		return nil
	}
	return manifest.Once(o, func(o manifest.Object) []Issue {
		return append(markingNulls(issues(o), o), repeatedKeys(o)...)
	})
}

// WithIssues gives the object with issues that are known already, as where its body has been redacted, or comes from a cluster.
func WithIssues(o manifest.Object, known []Issue) manifest.Object { return manifest.Knowing(o, known) }

// RequestIssues lists the reasons why a cluster would not even look into an object. Its version is nil if that is not known.
func RequestIssues(o manifest.Object, cluster *version.Version) []Issue {
	const largestRequest = 3 << 20
	var found []Issue
	if cluster != nil {
		for _, refusal := range New(cluster.String(), nil).unserved(o.Body.GroupVersionKind()) {
			problem := fmt.Sprintf("is a %s of %s, which Kubernetes %s", o.Ref.Kind(), o.Body.GetAPIVersion(), refusal.Detail)
			found = append(found, Issue{Problem: problem, Field: refusal.Field, Fix: "move to the current apiVersion of that kind."})
		}
	}
	if o.Size > largestRequest {
		found = append(found, Issue{
			Problem: fmt.Sprintf("is %d KiB as JSON, and the API server takes at most %d", o.Size>>10, largestRequest>>10),
			Fix:     "split it, or leave out its longest texts.",
		})
	}
	return found
}

// UpdateIssue finds a change to the strategy Recreate that leaves the defaults of rollingUpdate, which no field manager owns.
func UpdateIssue(stored, next manifest.Object) (Issue, bool) {
	isRecreate := func(o manifest.Object) bool { return o.Text("spec", "strategy", "type") == "Recreate" }
	owned := len(stored.Mapping("spec", "strategy", "rollingUpdate")) > 0
	return Issue{
		Problem: "changes its strategy to Recreate, while the live object keeps the defaults of rollingUpdate",
		Fix: "first release a version that writes out maxSurge and maxUnavailable, so that the engine owns them and can remove them. " +
			"Or patch the live strategy before the upgrade.",
		Field: "spec.strategy.type", RefusedBy: ServerSideApply,
	}, next.Ref.Kind() == "Deployment" && isRecreate(next) && !isRecreate(stored) && !owned
}

// issues looks into the content of built-in kinds only, since CRDs run to megabytes.
func issues(o manifest.Object) []Issue {
	builtIn := scheme.Scheme.Recognizes(o.Body.GroupVersionKind())
	found := slices.Concat(missingType(o), unquotedMetadata(o), badName(o), generatedName(o),
		forcedSync(o), badAnnotations(o), podIssues(o, builtIn))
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

// Issue is a mistake in an object and how to fix it. It quotes no value that might be a secret.
type Issue struct {
	Problem string `json:"problem"`
	Fix     string `json:"fix"`
	// Field is the path in Fields of what is at fault, or the start of one. It is empty for the object as a whole.
	Field string `json:"field,omitempty"`
	// Refusal matches the message of an engine that fails on this issue. Some engines let some issues pass.
	Refusal   string  `json:"refusal"`
	RefusedBy Refuser `json:"refusedBy,omitempty"`
	// Passing says what an engine that lets it pass does, and which refuse it.
	Passing string `json:"passing,omitempty"`
	// OfNull marks an issue that the object has only where its nulls reach the API server.
	OfNull bool `json:"ofNull,omitempty"`
}

// Refuser is the part of a deployment that fails on an issue.
type Refuser string

// What can refuse an object.
const (
	APIServer       Refuser = "" // under every engine
	ServerSideApply Refuser = "server-side-apply"
	Kustomize       Refuser = "kustomize"
	// OwnSchema is server-side apply, if the object's CRD says so.
	OwnSchema Refuser = "own-schema"
	// ByName is whatever looks for an object by its name before it is created.
	ByName Refuser = "by-name"
	// Helm4Adoption is Helm 4's look at whether a new ordinary resource exists already.
	Helm4Adoption Refuser = "helm4-adoption"
	// ServerSideSync is Argo CD, where it applies on the server.
	ServerSideSync Refuser = "server-side-sync"
)

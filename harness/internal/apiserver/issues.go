package apiserver

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/memo"
)

// Issue is a mistake in an object and how to fix it. Snapshots store it.
type Issue struct {
	// Problem ends a sentence that starts with the object. It has a value only in quotes, where redaction looks for one.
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
	// Flaw is empty for an issue of another sort, and for one that was stored.
	Flaw Flaw `json:"-"`
}

// Flaw is what is wrong with a field.
type Flaw string

// The flaws.
const (
	Misplaced    Flaw = "misplaced" // there is no such field
	Mistyped     Flaw = "mistyped"
	Unacceptable Flaw = "unacceptable" // it has the right type, or is missing, and validation refuses that
)

// IsLike reports whether two issues are one refusal of one field.
func (i Issue) IsLike(other Issue) bool {
	return i.Field == other.Field && strings.HasPrefix(other.Refusal, i.Refusal)
}

// Refuser is the part of a deployment that fails on an issue.
type Refuser string

// What can refuse an object.
const (
	APIServer       Refuser = "" // under every engine
	ServerSideApply Refuser = "server-side-apply"
	Kustomize       Refuser = "kustomize"
	// ByName is whatever looks for an object by its name before it is created.
	ByName Refuser = "by-name"
	// Helm4Adoption is Helm 4's look at whether a new ordinary resource exists already.
	Helm4Adoption Refuser = "helm4-adoption"
	// ServerSideSync is Argo CD, where it applies on the server.
	ServerSideSync Refuser = "server-side-sync"
)

// Review is all that stands against creating an object, by any method. Callers share it, and must not change it.
type Review struct {
	Issues []Issue
	// Labels are refused too. They stand apart, since they have a finding of their own.
	Labels   []Label
	Warnings []Warning
	// Schemaless marks a kind of which only the metadata could be checked.
	Schemaless bool
}

// reviews holds those of one body.
type reviews struct {
	// known stands in for all, where the body cannot be reviewed.
	known    *Review
	byServer memo.Map[reviewKey, Review]
}

type reviewKey struct {
	minor int
	crd   *unstructured.Unstructured
}

// Review is worked out once for a body, however many engines and steps render it.
func (s Server) Review(o manifest.Object) Review {
	if o.Body == nil {
		return Review{}
	}
	all := manifest.Once(o, func(manifest.Object) *reviews { return &reviews{} })
	if all.known != nil {
		return *all.known
	}
	key := reviewKey{s.minor, s.crds[o.Body.GroupVersionKind().GroupKind()].Body}
	if review, isKnown := all.byServer.Known(key); isKnown {
		return review
	}
	held := o // so that a call which finds the review allocates nothing
	review, _ := all.byServer.Get(key, func() (Review, error) { return s.review(held), nil })
	return review
}

// Issues is a part of the Review.
func (s Server) Issues(o manifest.Object) []Issue { return s.Review(o).Issues }

// WithIssues gives the object with issues that are known already, as where its body has been redacted, or comes from a cluster.
func WithIssues(o manifest.Object, known []Issue) manifest.Object {
	return manifest.Knowing(o, &reviews{known: &Review{Issues: known}})
}

func (s Server) review(o manifest.Object) Review {
	if untyped := missingType(o); len(untyped) > 0 {
		return Review{Issues: slices.Concat(untyped, EngineIssues(o))}
	}
	review := s.create(o)
	if len(review.Issues) > 0 {
		s.markNulls(review.Issues, o)
	}
	review.Issues = slices.Concat(review.Issues, s.appliedNulls(o, review), sizeIssues(o), EngineIssues(o))
	return review
}

// create sends the object whole. Server-side apply comes to the same object, once it has taken the body.
func (s Server) create(o manifest.Object) Review {
	release := emulate(s.minor)
	answer := s.dryRun(o)
	release()
	if len(answer.Refusals) == 0 && o.Body.GroupVersionKind().GroupKind().String() == "StatefulSet.apps" && o.StartsPods() {
		answer.Refusals = s.refusedMembers(o)
	}
	review := Review{Schemaless: answer.Schemaless}
	review.Labels, answer.Refusals = takeLabels(o, answer.Refusals)
	review.Issues = Explain(o, answer.Refusals)
	if wasDecoded(answer.Refusals) {
		review.Issues = append(review.Issues, unknownFields(o, answer.Dropped)...)
		review.Issues = withUnmergeable(review.Issues, o, slices.Clone(answer.misfits))
	}
	review.Warnings = warningsOf(o, answer.Warnings, review.Issues)
	return review
}

// appliedNulls finds the nulls in a custom resource that a create prunes, and that server-side apply hands on to the schema.
func (s Server) appliedNulls(o manifest.Object, created Review) (found []Issue) {
	isCustom := manifest.IsCustomGroup(o.Body.GroupVersionKind().Group)
	if !isCustom || created.Schemaless || len(created.Issues) > 0 || !pruneNulls(o.Body.DeepCopy().Object) {
		return nil
	}
	refusals := s.Write(nil, Write{Body: o.Body, Method: ServerSide, Manager: "any"}).Refusals
	for _, issue := range Explain(o, refusals) {
		if o.Fields[issue.Field] == "null" {
			issue.Problem = "has a null in " + issue.Field + ", which its CRD does not allow"
			issue.Fix = "write that key only where it has a value, as within a with."
			issue.RefusedBy, issue.Passing = ServerSideApply, "This engine's way of writing drops the null. "+serverSideRefuses
			found = append(found, issue)
		}
	}
	return found
}

// misfits lists what server-side apply holds against the form of a body. The caller must hold the emulated version.
func (s Server) misfits(body *unstructured.Unstructured) []Refusal {
	r, refusals := s.resource(body.GroupVersionKind())
	if len(refusals) > 0 || r.schemaless {
		return nil
	}
	m, err := r.merging()
	if err != nil {
		return nil // a kind that cannot be applied on the server at all has no published schema
	}
	return m.misfits(body)
}

// markNulls sets OfNull on those of an object's issues that it would not have without its nulls.
func (s Server) markNulls(found []Issue, o manifest.Object) {
	pruned := manifest.Object{Ref: o.Ref, Body: o.Body.DeepCopy()}
	if !pruneNulls(pruned.Body.Object) {
		return
	}
	lasting := s.create(pruned).Issues
	for i, issue := range found {
		lasts := slices.ContainsFunc(lasting, func(other Issue) bool { return other.Field == issue.Field })
		if found[i].OfNull = !lasts; !lasts && issue.RefusedBy == APIServer {
			found[i].Fix = "leave out the key whose value is null. This engine sends the null, and the API server reads it as zero or empty."
		}
	}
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

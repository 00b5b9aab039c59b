package apiserver

import (
	"cmp"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
)

// Explain puts the refusals of a write of an object in plain words, with one issue for each cause.
func Explain(o manifest.Object, refusals []Refusal) (found []Issue) {
	for _, refusal := range causesAmong(o, refusals) {
		switch refusal.Reason {
		case Unserved:
			found = append(found, explainUnserved(o, refusal))
		case Invalid:
			found = append(found, explainInvalid(o, refusal))
		case UnknownField:
			found = append(found, unknownFields(o, []string{refusal.Field})...)
		default:
			found = append(found, explainMalformed(o, refusal)...)
		}
	}
	return found
}

// causesAmong leaves out the refusals that follow from another, and sorts the rest, since the server goes through mappings in any order.
func causesAmong(o manifest.Object, refusals []Refusal) []Refusal {
	all := slices.Clone(refusals)
	for i, r := range all {
		// The name is copied into labels, such as those of a Job's pods.
		if r.Value != "" && r.Value == o.Ref.Name() && strings.Contains(r.Field, "labels") && !hasValue(o, r.Value) {
			all[i].Field = "metadata.name"
		}
	}
	slices.SortStableFunc(all, func(a, b Refusal) int { return cmp.Or(cmp.Compare(a.Field, b.Field), cmp.Compare(a.Value, b.Value)) })
	causes := lists.Filter(all, func(r Refusal) bool {
		return !slices.ContainsFunc(all, func(other Refusal) bool { return other != r && followsFrom(o, r, other) })
	})
	// One value may break two rules, and one mapping may have two bad keys.
	return lists.UniqueBy(causes, func(r Refusal) [2]string {
		if _, isMapping := find(o.Body, r.Field).value.(map[string]any); isMapping || r.Field == "" {
			return [2]string{r.Field, cmp.Or(r.Value, r.Detail)}
		}
		return [2]string{r.Field}
	})
}

// asInCRD gives the path that a chart writes. The server names the fields of a form in which what all versions share stands once.
func asInCRD(path string) string {
	for internal, written := range map[string]string{
		"spec.version":                             "spec.versions[0].name",
		"spec.validation":                          "spec.versions[0].schema",
		"spec.subresources":                        "spec.versions[0].subresources",
		"spec.additionalPrinterColumns":            "spec.versions[0].additionalPrinterColumns",
		"spec.selectableFields":                    "spec.versions[0].selectableFields",
		"spec.conversion.webhookClientConfig":      "spec.conversion.webhook.clientConfig",
		"spec.conversion.conversionReviewVersions": "spec.conversion.webhook.conversionReviewVersions",
	} {
		if manifest.IsWithin(path, internal) {
			path = written + strings.TrimPrefix(path, internal)
		}
	}
	return strings.Replace(path, "].JSONPath", "].jsonPath", 1)
}

func hasValue(o manifest.Object, value string) bool {
	return slices.ContainsFunc(PossibleLabels(o.Fields), func(l Label) bool { return l.Value == value })
}

func followsFrom(o manifest.Object, r, cause Refusal) bool {
	switch {
	case r.Type == field.ErrorTypeNotFound && strings.Contains(r.Field, ".volume"):
		return strings.Contains(cause.Field, "spec.volumes[") // the server forgets a volume that it refuses
	case strings.Contains(r.Detail, "`selector` does not match"), r.Detail == "invalid label selector":
		return manifest.IsWithin(cause.Field, "spec.selector") && cause.Detail != "invalid label selector"
	case r.Field == "metadata.name" && cause.Field == "metadata.generateName":
		return true
	case strings.Contains(r.Detail, "validation rules were not checked"):
		return true
	}
	// A default may be a copy of another field, as a target port is of the port, or a pod's request of its limit.
	isWritten := func(r Refusal) bool { return find(o.Body, r.Field).value != nil }
	isAlike := r.Type == field.ErrorTypeInvalid && r.Value == cause.Value && r.Detail == cause.Detail
	return isAlike && !isWritten(r) && (isWritten(cause) || cause.Field < r.Field && parentOf(r.Field) == parentOf(cause.Field))
}

func parentOf(path string) string { return path[:max(0, strings.LastIndex(path, "."))] }

func explainUnserved(o manifest.Object, r Refusal) Issue {
	issue := Issue{
		Problem: fmt.Sprintf("is a %s of %s, which Kubernetes %s", o.Ref.Kind(), o.Body.GetAPIVersion(), r.Detail),
		Fix:     "move to the current apiVersion of that kind. If there is none, render the object only where .Capabilities.APIVersions.Has it.",
		Field:   r.Field, Refusal: `no matches for kind \\?"` + regexp.QuoteMeta(o.Ref.Kind()) + `\\?"`,
	}
	if r.Detail == unknownKind {
		issue.Fix = "check the spelling of its kind and its apiVersion."
	}
	return issue
}

func explainInvalid(o manifest.Object, r Refusal) Issue {
	at := find(o.Body, r.Field)
	if o.IsCRD() {
		at = find(o.Body, asInCRD(r.Field))
	}
	if at.value == nil && manifest.IsWithin(r.Field, "spec.clusterIPs") {
		at = find(o.Body, "spec.clusterIP") // the server fills the one from the other
	}
	if _, isText := o.Mapping("stringData")[at.key]; isText {
		at.value = ""
	}
	r.Detail = plainDetail(r)
	issue := Issue{
		Problem: problem(o, r, at), Fix: fixFor(r), Field: at.path, Flaw: Unacceptable,
		Refusal: regexp.QuoteMeta(r.Field + ": " + r.Type.String()),
	}
	if mapping, isMapping := at.value.(map[string]any); isMapping && mapping[r.Value] != nil {
		issue.Field += "." + r.Value // the value is a key
	}
	if wanted := wantedType.FindStringSubmatch(r.Detail); wanted != nil && at.value != nil && schemaTypes[wanted[1]] != nil {
		typed := wrongType(at.value, schemaTypes[wanted[1]], at.path)
		issue.Problem, issue.Fix, issue.Flaw = typed.Problem, typed.Fix, Mistyped
	}
	if name := o.Ref.Name(); r.Field == "metadata.name" && name != strings.ToLower(name) && strings.Contains(r.Detail, "lower") {
		issue.Problem = "has capitals in its name, which the API server refuses"
		issue.Fix = fmt.Sprintf("name it %q, and change what refers to it.", strings.ToLower(name))
	}
	if r.Type == field.ErrorTypeForbidden && strings.HasSuffix(r.Field, "template.spec.activeDeadlineSeconds") {
		// The server's own words speak of a ReplicaSet, whatever the workload.
		issue.Problem = "has activeDeadlineSeconds on its pod template, which only pods that are meant to end may have"
	}
	if r.Field == "metadata.name" && r.Type == field.ErrorTypeRequired {
		issue.Refusal += `|name may not be empty|missing metadata\.name` // an engine's own words
	}
	return issue
}

var (
	wantedType  = regexp.MustCompile(`^must be of type (\w+)$`)
	schemaTypes = map[string]reflect.Type{
		"string": reflect.TypeFor[string](), "boolean": reflect.TypeFor[bool](), "integer": reflect.TypeFor[int](),
		"number": reflect.TypeFor[float64](), "array": reflect.TypeFor[[]any](), "object": reflect.TypeFor[map[string]any](),
	}
	// noise is the path that a schema's message repeats, the examples and patterns of a format, and the value at the end.
	noise = regexp.MustCompile(`^\S* in body |\s*\((?:e\.g\. .*)?regex used for validation is .*\)|(^must be of type \S+): .*`)
)

func plainDetail(r Refusal) string {
	detail := noise.ReplaceAllString(noise.ReplaceAllString(r.Detail, "$1"), "$1")
	return strings.TrimRight(strings.Join(strings.Fields(detail), " "), ".")
}

func problem(o manifest.Object, r Refusal, at spot) string {
	value, because := shownValue(o, r, at), ""
	if r.Detail != "" {
		because = ": " + r.Detail
	}
	switch {
	case r.Field == "":
		return "is refused by the API server" + because
	case r.Type == field.ErrorTypeRequired && at.value == nil:
		return "lacks " + at.path + because
	case at.value == "" && r.Value == "" && r.Type != field.ErrorTypeForbidden && o.Ref.Kind() != "Secret":
		return "leaves " + at.path + " empty" + because
	case r.Type == field.ErrorTypeDuplicate:
		return fmt.Sprintf("repeats %s in %s%s", cmp.Or(value, "an entry"), at.path, because)
	case r.Type == field.ErrorTypeNotFound:
		return fmt.Sprintf("names %s in %s, and has nothing of that name%s", cmp.Or(value, "something"), at.path, because)
	case at.value == nil && r.Type != field.ErrorTypeForbidden && (r.Value == "" || r.Value == "0"):
		return "is refused by the API server for " + at.path + because
	case value == "":
		return fmt.Sprintf("has %s in a form that the API server refuses%s", at.path, because)
	case at.value == nil:
		return fmt.Sprintf("comes to %s in %s, which the API server refuses%s", value, at.path, because)
	}
	return fmt.Sprintf("has %s in %s, which the API server refuses%s", value, at.path, because)
}

// shownValue is empty for what is long, and for what may be a credential that redaction does not know by its name.
func shownValue(o manifest.Object, r Refusal, at spot) string {
	const longest = 80
	_, isText := at.value.(string)
	isListed := r.Type == field.ErrorTypeNotSupported || r.Type == field.ErrorTypeDuplicate
	isOpaque := o.Ref.Kind() == "Secret" || o.Body == nil || manifest.IsCustomGroup(o.Body.GroupVersionKind().Group)
	switch {
	case r.Value == "", len(r.Value) > longest, isOpaque && !isListed && !manifest.IsWithin(r.Field, "metadata"):
		return ""
	case !isText && isIndex(strings.TrimPrefix(r.Value, "-")), !isText && (r.Value == "true" || r.Value == "false"):
		return r.Value
	}
	return fmt.Sprintf("%q", r.Value)
}

// sizeIssues finds an object that is more than the server reads, or than etcd stores.
func sizeIssues(o manifest.Object) []Issue {
	limit := 3 << 20
	// The others are stored in a shorter form than JSON.
	if kind := o.Body.GroupVersionKind(); kind.GroupKind() == crdKind || manifest.IsCustomGroup(kind.Group) {
		limit = 3 << 19
	}
	if o.Size <= limit {
		return nil
	}
	return []Issue{{
		Problem: fmt.Sprintf("is %d KiB as JSON, and the API server takes at most %d", o.Size>>10, limit>>10),
		Fix:     "split it, or leave out its longest texts.",
		Refusal: "entity too large|request is too large|larger than max",
	}}
}

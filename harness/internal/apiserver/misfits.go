package apiserver

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
)

const serverSideRefuses = "Server-side apply, which Helm 4 and Flux use, refuses it."

// undecodable matches what the engines and the server say of a value of the wrong type.
const undecodable = "cannot unmarshal|cannot be handled as|failed to create typed patch object|expected string|non-string|" +
	"quantities must match|illegal base64"

func explainMalformed(o manifest.Object, r Refusal) []Issue {
	if found := wrongTypes(o); len(found) > 0 {
		return found
	}
	if r.Field != "" {
		return []Issue{unmergeable(o, r)}
	}
	return []Issue{{
		Problem: "is refused by the API server: " + plainDetail(r), Fix: "change it as the API server asks.",
		Refusal: regexp.QuoteMeta(r.Detail),
	}}
}

// unknownFields takes the paths as the server writes them.
func unknownFields(o manifest.Object, paths []string) (found []Issue) {
	if len(paths) == 0 {
		return nil
	}
	known := map[string][]string{}
	visit(o.Body.Object, goType(o), "", func(_ any, wanted reflect.Type, path string, isLeaf bool) {
		if !isLeaf && wanted.Kind() == reflect.Struct {
			known[path] = slices.Sorted(maps.Keys(jsonFields(wanted)))
		}
	})
	for _, path := range slices.Sorted(slices.Values(paths)) {
		at := find(o.Body, path)
		beside := known[strings.TrimSuffix(strings.TrimSuffix(at.path, at.key), ".")]
		issue := Issue{
			Problem: fmt.Sprintf("has %s, and there is no such field", at.path),
			Fix:     spellingFix(at.key, beside, "remove it, or check its spelling and indentation."),
			Field:   at.path, Flaw: Misplaced,
			Refusal: "field not declared in schema|unknown field", RefusedBy: ServerSideApply,
			Passing: "The API server drops the field, so it has no effect. " + serverSideRefuses,
		}
		switch {
		case slices.Contains(beside, at.key):
			issue.Problem = fmt.Sprintf("has %s, which this version of Kubernetes does not have yet", at.path)
			issue.Fix = "write it only where .Capabilities.KubeVersion is new enough."
		case strings.HasSuffix(at.path, "].activeDeadlineSeconds"):
			issue.Fix = deadlineFix
		}
		found = append(found, issue)
	}
	return found
}

// withUnmergeable adds the issues that only server-side apply refuses. Where validation refuses the same, it is one issue.
func withUnmergeable(found []Issue, o manifest.Object, misfits []Refusal) []Issue {
	slices.SortFunc(misfits, func(a, b Refusal) int { return cmp.Or(cmp.Compare(a.Field, b.Field), cmp.Compare(a.Detail, b.Detail)) })
	for _, misfit := range slices.Compact(misfits) {
		issue, list := unmergeable(o, misfit), PathIn(o, misfit.Field)
		same := slices.IndexFunc(found, func(other Issue) bool { return other.RefusedBy == APIServer && manifest.IsWithin(other.Field, list) })
		if same >= 0 {
			found[same].Refusal += "|" + issue.Refusal
		} else {
			found = append(found, issue)
		}
	}
	return found
}

func unmergeable(o manifest.Object, r Refusal) Issue {
	path := PathIn(o, r.Field)
	issue := Issue{
		Problem: fmt.Sprintf("has %s in a form that cannot be merged", path), Fix: "give each entry of a list its key, and each field its type.",
		Field: path, Refusal: undecodable, RefusedBy: ServerSideApply,
		Passing: "This engine accepts that. " + serverSideRefuses,
	}
	keys, isRepeat := strings.CutPrefix(r.Detail, "duplicate entries for key ")
	if !isRepeat {
		return issue
	}
	values := lists.Map(entryKey.FindAllStringSubmatch(keys, -1), func(key []string) string { return strings.Trim(key[2], `"`) })
	issue.Problem, issue.Fix = fmt.Sprintf("lists %q twice in %s", strings.Join(values, "/"), path), "list it once."
	issue.Passing = "This engine accepts that, but a later patch may drop either entry. " + serverSideRefuses
	issue.Refusal = `duplicate entries for key ` + strings.ReplaceAll(regexp.QuoteMeta(keys), `"`, `\\?"`)
	if strings.HasPrefix(keys, "[name=") {
		issue.Field = PathIn(o, r.Field+keys)
	}
	if container := containersEnv.FindStringSubmatch(path); container != nil {
		issue.Problem = fmt.Sprintf("sets %s twice in container %s", strings.Join(values, "/"), container[1])
		issue.Fix = "set it once: merge the chart's variables with the user's before writing them."
		issue.Passing = "This engine lets the last one take effect. " + serverSideRefuses
	}
	return issue
}

var containersEnv = regexp.MustCompile(`ontainers\[([^\]]+)\]\.env$`)

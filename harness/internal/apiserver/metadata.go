package apiserver

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/manifest"

	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/util/validation"
)

func missingType(o manifest.Object) (found []Issue) {
	for _, field := range []string{"apiVersion", "kind"} {
		if o.Text(field) == "" {
			found = append(found, Issue{
				Problem: "has no " + field,
				Fix:     "add it. If the template has it, look for a -}} or {{- that joins it to a comment or to the line before.",
				Refusal: field + ` not set|(?i)'` + field + `' is missing`,
			})
		}
	}
	return found
}

func isUnquoted(value any) bool {
	switch value.(type) {
	case int64, float64, bool:
		return true
	}
	return false
}

func unquotedMetadata(o manifest.Object) (found []Issue) {
	for _, section := range []string{"annotations", "labels"} {
		entries := o.Mapping("metadata", section)
		for _, key := range slices.Sorted(maps.Keys(entries)) {
			if value := entries[key]; isUnquoted(value) {
				found = append(found, Issue{
					Problem: fmt.Sprintf("has %s: %v without quotes, and %s must be strings", key, value, section),
					Fix:     fmt.Sprintf(`write %s: "%v".`, key, value),
					Field:   "metadata." + section + "." + key,
					Refusal: "cannot unmarshal|expected string|non-string",
				})
			}
		}
	}
	return found
}

// freelyNamed lists the API groups whose names may be almost anything.
var freelyNamed = []string{"rbac.authorization.k8s.io", "policy", "certificates.k8s.io", "authorization.openshift.io", "user.openshift.io"}

// longestName is for the kinds whose names go into labels or DNS labels. A CronJob adds 11 characters to name its Jobs.
var longestName = map[string]int{"Service": 63, "Namespace": 63, "StatefulSet.apps": 63, "Job.batch": 63, "CronJob.batch": 52}

func badName(o manifest.Object) []Issue {
	name, kind := o.Body.GetName(), o.Body.GroupVersionKind().GroupKind()
	issue := Issue{Field: "metadata.name", Refusal: `metadata\.name: Invalid value: \\?"` + regexp.QuoteMeta(name)}
	longest, isShort := longestName[kind.String()]
	if !isShort {
		longest = validation.DNS1123SubdomainMaxLength
	}
	switch {
	case kind.Kind == "", name == "" && (o.Body.GetGenerateName() != "" || o.Text("metadata", "name") != ""):
		return nil // a name that is no string has a wrong type
	case name == "":
		issue.Problem, issue.Fix, issue.Refusal = "has no name", "give it one.", "name may not be empty|name or generateName is required|missing metadata.name"
	case slices.Contains(freelyNamed, kind.Group), kind.Kind == "CSIDriver", kind.Kind == "IPAddress":
		return nil
	case name != strings.ToLower(name):
		issue.Problem, issue.Refusal = "has capitals in its name, which the API server refuses", regexp.QuoteMeta(name)+`\\?": a (lowercase|DNS-1035)`
		issue.Fix = fmt.Sprintf("name it %q, and change what refers to it.", strings.ToLower(name))
	case len(name) > longest && o.Text("spec", "manualSelector") != "true":
		issue.Problem = fmt.Sprintf("has a name of %d characters, and the limit for a %s is %d", len(name), kind.Kind, longest)
		issue.Fix = fmt.Sprintf(`pipe the whole name, suffix too, through trunc %d | trimSuffix "-".`, longest)
		issue.Refusal = regexp.QuoteMeta(name) + `\\?": must be no more than`
	case len(validation.IsDNS1123Subdomain(name)) > 0, isShort && kind.Group != "batch" && strings.Contains(name, "."):
		issue.Problem, issue.Fix = "has a character in its name that the API server does not allow there", dnsLabelFix
	default:
		return nil
	}
	return []Issue{issue}
}

func generatedName(o manifest.Object) []Issue {
	switch {
	case o.Body.GetGenerateName() == "":
		return nil
	case o.Text("metadata", "name") != "":
		return []Issue{{
			Problem: "has both a name and a generateName, which Helm 4 refuses", Fix: "remove generateName, which has no effect beside a name.",
			Field: "metadata.generateName", Refusal: "generateName cannot both be set", RefusedBy: Helm4Adoption,
		}}
	}
	return []Issue{{
		Problem: fmt.Sprintf("has only generateName: %s, and this engine needs a name", o.Body.GetGenerateName()),
		Fix:     "give it a name. A hook with a fixed name is still made anew each time, under the delete policy before-hook-creation.",
		Field:   "metadata.generateName", RefusedBy: ByName,
		Refusal: `name may not be empty|cannot use generate name|missing metadata\.name`,
	}}
}

func forcedSync(o manifest.Object) []Issue {
	if !o.HasSyncOption("Force=true") {
		return nil
	}
	return []Issue{{
		Problem: "has the sync option Force=true, which Argo CD refuses under ServerSideApply=true",
		Fix:     "add Replace=true or ServerSideApply=false to this object's sync options, or remove Force=true.",
		Field:   "metadata.annotations." + manifest.SyncOptions,
		Refusal: "--force cannot be used with --server-side", RefusedBy: ServerSideSync,
	}}
}

const dnsLabelFix = `use only small letters, digits and "-", with a letter or a digit at each end.`

// badAnnotations leaves labels to InvalidLabels, since they have a finding of their own.
func badAnnotations(o manifest.Object) (found []Issue) {
	for _, path := range metadataPaths(o) {
		entries, field, size := o.Mapping(append(path, "annotations")...), strings.Join(path, ".")+".annotations", 0
		for _, key := range slices.Sorted(maps.Keys(entries)) {
			value, _ := entries[key].(string)
			if size += len(key) + len(value); len(validation.IsQualifiedName(strings.ToLower(key))) > 0 {
				found = append(found, Issue{
					Problem: fmt.Sprintf("has the annotation %q, whose key the API server refuses", key),
					Fix:     KeyFix,
					Field:   field + "." + key,
					Refusal: `annotations: Invalid value: \\?"` + regexp.QuoteMeta(key),
				})
			}
		}
		if size > apivalidation.TotalAnnotationSizeLimitB {
			found = append(found, Issue{
				Problem: fmt.Sprintf("has %d KiB in %s, and the limit is %d", size>>10, field, apivalidation.TotalAnnotationSizeLimitB>>10),
				Fix:     "move the long texts to a ConfigMap. To replace pods when a text changes, annotate them with its sha256sum.",
				Field:   field,
				Refusal: `annotations: Too long`,
			})
		}
	}
	return found
}

// KeyFix is the fix for the key of a label or an annotation.
const KeyFix = `write at most 63 letters, digits, "-", "_" and ".", with a letter or a digit at each end. A domain and one "/" may go before them.`

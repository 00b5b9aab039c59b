package apiserver

import (
	"fmt"
	"slices"

	"github.com/seatrial/seatrial/harness/internal/manifest"
)

// EngineIssues finds what some engines refuse before they ask the API server.
func EngineIssues(o manifest.Object) []Issue {
	return slices.Concat(generatedName(o), forcedSync(o), repeatedKeys(o))
}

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

package apply

import (
	"strings"

	apivalidation "k8s.io/apimachinery/pkg/api/validation"

	"github.com/seatrial/seatrial/harness/internal/analysis/evidence"
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/chart/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

const kibibyte = 1024

func tooLargeForAnnotation() rules.Rule {
	return rules.Rule{
		ID: "too-large-for-annotation", Severity: result.Error, Refines: []string{invalidManifestID},
		Cause:   "Client-side apply copies each object into its last-applied-configuration annotation, and an object's annotations may hold only 256 KiB.",
		Engines: "Argo CD, unless it uses server-side apply. Helm and Flux write no such annotation.",
		Fix:     "annotate the object with argocd.argoproj.io/sync-options: ServerSideApply=true, or set that sync option on the Application.",
		Find: func(e evidence.Evidence) []rules.Finding {
			var found []rules.Finding
			told := map[timeline.Ref]bool{}
			for _, err := range fieldErrors(e) {
				object, known := e.Manifest.Find(err.object)
				if !known || told[object.Ref] || err.field != "metadata.annotations" || !strings.Contains(err.text, "Too long") || annotationsOverflow(object) {
					continue
				}
				told[object.Ref] = true
				found = append(found, rules.About(object.Ref).Quoting(e.Message).
					Say("%s is %d KiB as JSON, which is too large for client-side apply.", evidence.At(object), object.Size/kibibyte).
					Say("That copies the whole object into its last-applied-configuration annotation, and annotations may hold only %d KiB.",
						apivalidation.TotalAnnotationSizeLimitB/kibibyte))
			}
			return found
		},
	}
}

// annotationsOverflow holds if the chart's own annotations are too large, so that no way of applying would help.
func annotationsOverflow(object manifest.Object) bool {
	return object.Body != nil && apivalidation.ValidateAnnotationsSize(object.Body.GetAnnotations()) != nil
}

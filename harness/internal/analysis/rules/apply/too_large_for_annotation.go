package apply

import (
	"fmt"

	apivalidation "k8s.io/apimachinery/pkg/api/validation"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

const kibibyte = 1024

var tooLargeForAnnotation = rules.Rule{
	ID: "too-large-for-annotation", Severity: result.Error,
	Cause:   "Client-side apply copies each object into its last-applied-configuration annotation, and an object's annotations may hold only 256 KiB.",
	Engines: "Argo CD, unless it uses server-side apply. Helm and Flux write no such annotation.",
	Fix:     "annotate the object with argocd.argoproj.io/sync-options: ServerSideApply=true, or set that sync option on the Application.",
	Find: func(e facts.Step) (found []rules.Finding) {
		told := map[timeline.Ref]bool{}
		for _, err := range e.FieldErrors() {
			object, known := e.Rendered(err.Object)
			if known && !told[object.Ref] && err.Field == "metadata.annotations" && err.TooLong && !annotationsOverflow(object) {
				found, told[object.Ref] = append(found, explainOversized(object).Quoting(e.Message)), true
			}
		}
		return found
	},
	Predict: func(p facts.Prediction) (found []rules.Finding) {
		for _, object := range p.Applied() {
			copied := p.Semantics.KeepsLastApplied || p.HasSyncOption(object, "ServerSideApply=false")
			if object.Size > apivalidation.TotalAnnotationSizeLimitB && copied &&
				p.PatchesFromClient(object) && !annotationsOverflow(object) {
				found = append(found, explainOversized(object))
			}
		}
		return found
	},
}

func explainOversized(object manifest.Object) rules.Finding {
	size := "" // of a live release, an object that was never created is known only by name
	if object.Size > 0 {
		size = fmt.Sprintf("%d KiB as JSON, which is ", object.Size/kibibyte)
	}
	return rules.About(object.Ref).Say("%s is %stoo large for client-side apply.", facts.At(object), size).
		Say("That copies the whole object into its last-applied-configuration annotation, and annotations may hold only %d KiB.",
			apivalidation.TotalAnnotationSizeLimitB/kibibyte)
}

// annotationsOverflow holds if the chart's own annotations are too large, so that no way of applying would help.
func annotationsOverflow(object manifest.Object) bool {
	return object.Body != nil && apivalidation.ValidateAnnotationsSize(object.Body.GetAnnotations()) != nil
}

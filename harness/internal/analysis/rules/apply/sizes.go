package apply

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// releaseRoom is how many compressed bytes fit in the Secret, since Helm encodes them in base64.
const releaseRoom = corev1.MaxSecretSize * 3 / 4

var releaseTooLarge = rules.Rule{
	ID: "release-too-large", Severity: result.Error, Outcome: result.OutcomeRefused,
	Symptoms: []string{"invalid-manifest"},
	Cause:    "Helm stores the chart's files, its values and the rendered objects together in one Secret, which may hold only 1 MiB.",
	Engines:  "Helm and Flux. Argo CD stores no release.",
	Fix:      "list files that the templates do not read in .helmignore, and move large objects to a chart of their own.",
	Find: func(e facts.Step, report rules.Report) {
		if e.FailedFor(facts.RefusedReleaseSize) {
			report(explainRelease(e.Manifest, tooLarge).Quoting(e.Message))
		}
	},
	Predict: func(p facts.Prediction, report rules.Report) {
		// The estimate lacks the release's status and notes, and Helm's versions compress a little differently.
		const margin = corev1.MaxSecretSize / 50
		switch {
		case !p.Semantics.StoresRelease || !p.Deploys() || p.ReleaseSize <= corev1.MaxSecretSize-margin:
		case p.ReleaseSize <= corev1.MaxSecretSize+margin:
			report(explainRelease(p.Manifest, nearlyTooLarge).Unsettled())
		default:
			report(explainRelease(p.Manifest, tooLarge))
		}
	},
}

const (
	tooLarge       = "The release is too large for the Secret in which Helm stores it. Even compressed, it exceeds the limit of 1 MiB."
	nearlyTooLarge = "Even compressed, the release is about as large as the Secret in which Helm stores it may be: 1 MiB."
)

func explainRelease(objects manifest.Manifest, opening string) rules.Finding {
	total, byTemplate := 0, map[string]int{}
	for _, object := range objects {
		total += object.Size
		byTemplate[object.Template] += object.Size
	}
	// A template is stored beside its output, so an object may count twice.
	if 2*total < releaseRoom {
		return rules.About().Say("%s", opening).
			Say("The rendered objects take only %d KiB, so look for large files in the chart's folder, or large values.", total/kibibyte).
			WithFix("list files that the templates do not read, such as archives, images and .git, in .helmignore.")
	}
	largest := slices.MaxFunc(objects, func(a, b manifest.Object) int {
		return cmp.Or(cmp.Compare(byTemplate[a.Template], byTemplate[b.Template]), cmp.Compare(a.Size, b.Size))
	})
	return rules.About(largest.Ref).Say("%s", opening).
		Say("The rendered objects take %d KiB before compression. The largest share, %d KiB, comes from %s, which holds %s.",
			total/kibibyte, byTemplate[largest.Template]/kibibyte, largest.Template, largest.Ref)
}

const kibibyte = 1024

var tooLargeForAnnotation = rules.Rule{
	ID: "too-large-for-annotation", Severity: result.Error, Outcome: result.OutcomeRefused,
	Parent:  "invalid-manifest",
	Cause:   "Client-side apply copies each object into its last-applied-configuration annotation, and an object's annotations may hold only 256 KiB.",
	Engines: "Argo CD, unless it uses server-side apply. Helm and Flux write no such annotation.",
	Fix:     "annotate the object with argocd.argoproj.io/sync-options: ServerSideApply=true, or set that sync option on the Application.",
	Find: func(e facts.Step, report rules.Report) {
		errs := lists.Filter(e.FieldErrors(), func(err facts.FieldError) bool { return err.Field == "metadata.annotations" && err.TooLong })
		for _, err := range lists.UniqueBy(errs, func(err facts.FieldError) timeline.Ref { return err.Object }) {
			if object, known := e.Rendered(err.Object); known && !annotationsOverflow(object) {
				report(explainOversized(object).Quoting(e.Message))
			}
		}
	},
	Predict: func(p facts.Prediction, report rules.Report) {
		for _, object := range p.Applied() {
			copied := p.Semantics.KeepsLastApplied || p.HasSyncOption(object, "ServerSideApply=false")
			if object.Size > apivalidation.TotalAnnotationSizeLimitB && copied &&
				p.PatchesFromClient(object) && !annotationsOverflow(object) {
				report(explainOversized(object))
			}
		}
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

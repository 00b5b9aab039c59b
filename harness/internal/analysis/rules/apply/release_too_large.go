package apply

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
)

// releaseRoom is how many compressed bytes fit in the Secret, since Helm encodes them in base64.
const releaseRoom = corev1.MaxSecretSize * 3 / 4

var releaseTooLarge = rules.Rule{
	ID: "release-too-large", Severity: result.Error,
	Cause:   "Helm stores the chart's files, its values and the rendered objects together in one Secret, which may hold only 1 MiB.",
	Engines: "Helm and Flux. Argo CD stores no release.",
	Fix:     "list files that the templates do not read in .helmignore, and move large objects to a chart of their own.",
	Find: func(e facts.Step) []rules.Finding {
		if !e.FailedFor(facts.RefusedReleaseSize) {
			return nil
		}
		return []rules.Finding{explainRelease(e.Manifest, tooLarge).Quoting(e.Message)}
	},
	Predict: func(p facts.Prediction) []rules.Finding {
		// The estimate lacks the release's status and notes, and Helm's versions compress a little differently.
		const margin = corev1.MaxSecretSize / 50
		switch {
		case !p.Semantics.StoresRelease || !p.Deploys() || p.ReleaseSize <= corev1.MaxSecretSize-margin:
			return nil
		case p.ReleaseSize <= corev1.MaxSecretSize+margin:
			return []rules.Finding{explainRelease(p.Manifest, "Even compressed, the release is about as large as the Secret in which Helm stores it may be: 1 MiB.").Unsettled()}
		}
		return []rules.Finding{explainRelease(p.Manifest, tooLarge)}
	},
}

const tooLarge = "The release is too large for the Secret in which Helm stores it. Even compressed, it exceeds the limit of 1 MiB."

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

// Package apply holds the rules about objects that are refused, or that an engine waits for and that run no pod.
package apply

import (
	"slices"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/timeline"
)

// Rules lists them, in the order of their findings.
var Rules = []rules.Rule{
	noAddress,
	volumeUnbound,
	resourceNotReady,
	missingCRD,
	crdInSameRelease,
	needsRealProgram,
	ownWebhookUnavailable,
	ownAdmissionDenies,
	invalidManifest,
	invalidLabel,
	tooLargeForAnnotation,
	releaseTooLarge,
	toleratedFlaw,
	immutableField,
	fieldConflict,
}

// including appends the references that the list lacks.
func including(refs []timeline.Ref, more ...timeline.Ref) []timeline.Ref {
	for _, ref := range more {
		if !slices.Contains(refs, ref) {
			refs = append(refs, ref)
		}
	}
	return refs
}

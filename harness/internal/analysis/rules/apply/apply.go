// Package apply holds the rules about objects that are refused, or that an engine waits for and that run no pod.
package apply

import (
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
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
	serverWarning,
	customResourceMisfit,
	misprintedValue,
	danglingReference,
	selectsNothing,
	roleNotBound,
	namespaceLeftOut,
	immutableField,
	fieldConflict,
	unreadValue,
}

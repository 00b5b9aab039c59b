// Package apply holds the rules about objects that are refused, or that an engine waits for and that run no pod.
package apply

import (
	"regexp"
	"slices"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
)

// Rules lists them, in the order of their findings.
func Rules() []rules.Rule {
	return []rules.Rule{
		noAddress(),
		volumeUnbound(),
		resourceNotReady(),
		missingCRD(),
		crdInSameRelease(),
		needsRealProgram(),
		ownWebhookUnavailable(),
		ownAdmissionDenies(),
		invalidManifest(),
		invalidLabel(),
		tooLargeForAnnotation(),
		releaseTooLarge(),
		toleratedFlaw(),
		immutableField(),
		fieldConflict(),
	}
}

// notOurs holds the words in which Helm leaves alone what another release, or another command, has.
var notOurs = regexp.MustCompile(`invalid ownership metadata|another operation \(install/upgrade/rollback\) is in progress`)

// IsRefusal reports whether an engine's message says that an object was refused.
func IsRefusal(message string) bool {
	refusals := []*regexp.Regexp{invalid, immutable, conflict, failedCall, denial, oversizedRelease, notOurs}
	return slices.ContainsFunc(refusals, func(words *regexp.Regexp) bool { return words.MatchString(message) })
}

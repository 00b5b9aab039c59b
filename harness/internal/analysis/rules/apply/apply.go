// Package apply holds the rules about objects that are refused, or that an engine waits for and that run no pod.
package apply

import "github.com/seatrial/seatrial/harness/internal/analysis/rules"

// Rules lists them, in the order of their findings.
func Rules() []rules.Rule {
	return []rules.Rule{
		noAddress(),
		volumeUnbound(),
		resourceNotReady(),
		missingCRD(),
		needsRealProgram(),
		invalidManifest(),
		toleratedFlaw(),
		immutableField(),
		fieldConflict(),
	}
}

// IsRefusal reports whether an engine's message says that an object was refused.
func IsRefusal(message string) bool {
	return invalid.MatchString(message) || immutable.MatchString(message) || conflict.MatchString(message)
}

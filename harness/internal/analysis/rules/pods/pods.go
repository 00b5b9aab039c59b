// Package pods holds the rules about pods that do not become ready.
package pods

import "github.com/seatrial/seatrial/harness/internal/analysis/rules"

// Rules lists them, in the order of their findings.
func Rules() []rules.Rule {
	return []rules.Rule{
		imagePull(),
		containerCrashing(),
		probeFailing(),
		clusterTooSmall(),
	}
}

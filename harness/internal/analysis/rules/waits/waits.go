// Package waits holds the rules about what a container waits for: a host, a Service, a Job or a permission.
package waits

import "github.com/seatrial/seatrial/harness/internal/analysis/rules"

// Rules lists them, in the order of their findings.
func Rules() []rules.Rule {
	return []rules.Rule{
		initForbidden(),
		initNoSuchHost(),
		initDeadAddress(),
		initRefused(),
		initBlocked(),
		initNoDeadline(),
	}
}

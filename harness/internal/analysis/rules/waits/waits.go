// Package waits holds the rules about what a container waits for: a host, a Service, a Job or a permission.
//
// The fact dials says what a container dials, and the fact backends why that fails.
package waits

import "github.com/seatrial/seatrial/harness/internal/analysis/rules"

// Rules lists them, in the order of their findings.
var Rules = []rules.Rule{
	initForbidden,
	initNoSuchHost,
	initDeadAddress,
	initRefused,
	initWaitsForJob,
	serviceSelectsNothing,
	serviceWrongPort,
	serviceNotReady,
	containerForbidden,
	containerNoSuchHost,
	containerRefused,
	initBlocked,
	initNoDeadline,
}

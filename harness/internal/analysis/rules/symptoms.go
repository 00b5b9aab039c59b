package rules

import "slices"

// The findings by which one fault may show.
var (
	UnreadyContainer = []string{"container-crashing", "probe-failing", "probe-port-closed", "probe-kills-start"}
	FailedContainer  = []string{"container-crashing", "init-blocked", "job-failed"}
	WaitingInit      = []string{"init-blocked", "init-no-such-host", "init-refused"}
	AbsentPeer       = slices.Concat(WaitingInit, []string{
		"job-failed", "container-crashing", "container-no-such-host", "container-refused", "service-not-ready",
	})
)

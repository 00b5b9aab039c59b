package waits

import (
	"slices"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/result"
)

func initDeadAddress() rules.Rule {
	return rules.Rule{
		ID: "init-dead-address", Severity: result.Error,
		Cause:   "An init container times out on an IP address that no Service has. A Service that is created again gets another ClusterIP.",
		Engines: waitingEngines,
		Fix:     "dial the Service by its name, not by its address.",
		Find:    each(blockedInits, explainDeadAddress),
	}
}

func explainDeadAddress(e facts.Step, w wait, f rules.Finding) (rules.Finding, bool) {
	ip := w.silentAddress(e)
	return f.Say("It times out on %s, and no Service in the cluster has that address.", ip), ip != "" && slices.Contains(e.Unassigned, ip)
}

// silentAddress is the IP address on which the container has timed out, if that is no pod's.
func (w wait) silentAddress(e facts.Step) string {
	for _, peer := range w.peers() {
		ofPod := slices.ContainsFunc(e.Live, func(o state.Object) bool { return o.Pod != nil && o.Pod.IP == peer.host })
		if peer.isIP() && !ofPod && (w.symptom.kind == timedOut || w.symptom.kind == unreachable || w.followsScript()) {
			return peer.host
		}
	}
	return ""
}

// SilentAddresses lists those on which a blocked init container has timed out.
func SilentAddresses(e facts.Step) []string {
	var addresses []string
	for _, w := range blockedInits(e) {
		if ip := w.silentAddress(e); ip != "" {
			addresses = append(addresses, ip)
		}
	}
	return addresses
}

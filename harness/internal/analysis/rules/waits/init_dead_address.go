package waits

import (
	"slices"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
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

func explainDeadAddress(e facts.Step, w facts.Wait, f rules.Finding) (rules.Finding, bool) {
	ip, silent := w.SilentAddress()
	return f.Say("It times out on %s, and no Service in the cluster has that address.", ip), silent && slices.Contains(e.Unassigned, ip)
}

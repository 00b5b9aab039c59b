package waits

import (
	"cmp"

	"github.com/seatrial/seatrial/harness/internal/analysis/evidence"
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/result"
)

func initDeadAddress() rules.Rule {
	return rules.Rule{
		ID: "init-dead-address", Severity: result.Error,
		Cause:   "An init container times out on an address that no Service has. A Service that is made anew gets another ClusterIP.",
		Engines: gateEngines,
		Fix:     "dial the Service by its name, not by its address.",
		Find: gatesWith(silentAddress, func(_ evidence.Evidence, g gate, f rules.Finding) rules.Finding {
			return f.Say("It times out on %s, and no Service in the cluster has that address.", cmp.Or(g.match...))
		}),
	}
}

package analysis

import (
	"cmp"

	"github.com/seatrial/seatrial/harness/result"
)

func initDeadAddress() Rule {
	return Rule{
		ID: "init-dead-address", Severity: result.Error,
		Cause:   "An init container times out on an address that no Service has. A Service that is made anew gets another ClusterIP.",
		Engines: gateEngines,
		Fix:     "dial the Service by its name, not by its address.",
		find: gatesWith(silentAddress, func(_ Evidence, g gate, f finding) finding {
			return f.say("It times out on %s, and no Service in the cluster has that address.", cmp.Or(g.match...))
		}),
	}
}

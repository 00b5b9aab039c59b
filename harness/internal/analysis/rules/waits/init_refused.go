package waits

import (
	"github.com/seatrial/seatrial/harness/internal/analysis/evidence"
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/result"
)

func initRefused() rules.Rule {
	return rules.Rule{
		ID: "init-refused", Severity: result.Error,
		Cause:   "An init container reaches its peer, which refuses it: the password, the virtual host, or the connection itself.",
		Engines: gateEngines,
		Fix:     "mend what the peer's refusal names, at the source of the setting.",
		Find: gatesWith(refusedByPeer, func(_ evidence.Evidence, g gate, f rules.Finding) rules.Finding {
			switch virtualHost, login := g.match[0] != "", g.match[1] != ""; {
			case virtualHost:
				return f.Say("The peer accepts its login, and refuses it the virtual host.").
					WithFix("name a virtual host that exists, and give this user permissions on it.")
			case login:
				return f.Say("The peer refuses its login: the user or the password is wrong.").
					WithFix("give it the user and password that the peer has.")
			default:
				return f.Say("The connection is refused: nothing listens on that port, or the Service has no ready pod.").
					WithFix("check the port, and that the peer's pods are ready.")
			}
		}),
	}
}

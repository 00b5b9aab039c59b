package analysis

import "github.com/seatrial/seatrial/harness/result"

func initRefused() Rule {
	return Rule{
		ID: "init-refused", Severity: result.Error,
		Cause:   "An init container reaches its peer, which refuses it: the password, the virtual host, or the connection itself.",
		Engines: gateEngines,
		Fix:     "mend what the peer's refusal names, at the source of the setting.",
		find: gatesWith(refusedByPeer, func(_ Evidence, g gate, f finding) finding {
			switch virtualHost, login := g.match[0] != "", g.match[1] != ""; {
			case virtualHost:
				return f.say("The peer accepts its login, and refuses it the virtual host.").
					fix("name a virtual host that exists, and give this user permissions on it.")
			case login:
				return f.say("The peer refuses its login: the user or the password is wrong.").
					fix("give it the user and password that the peer has.")
			default:
				return f.say("The connection is refused: nothing listens on that port, or the Service has no ready pod.").
					fix("check the port, and that the peer's pods are ready.")
			}
		}),
	}
}

package analysis

import (
	"cmp"
	"strings"

	"github.com/seatrial/seatrial/harness/result"
)

func initNoSuchHost() Rule {
	return Rule{
		ID: "init-no-such-host", Severity: result.Error,
		Cause:   "An init container looks up a name that does not exist.",
		Engines: gateEngines,
		Fix:     "use the Service's real name, with its namespace if that is another, or create the Service.",
		find: gatesWith(noSuchHost, func(e Evidence, g gate, f finding) finding {
			host := cmp.Or(g.match...)
			f = f.say("It looks up %s, and there is no such host.", host)
			name, _, _ := strings.Cut(host, ".")
			if service, near := e.nearMiss("Service", name); near {
				f.Objects = append(f.Objects, service)
				return f.say("%s is a few letters off.", e.at(service)).fix("write %s in the place of %s.", service.Name(), name)
			}
			return f
		}),
	}
}

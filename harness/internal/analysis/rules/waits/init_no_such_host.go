package waits

import (
	"cmp"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/analysis/evidence"
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/result"
)

func initNoSuchHost() rules.Rule {
	return rules.Rule{
		ID: "init-no-such-host", Severity: result.Error,
		Cause:   "An init container looks up a name that does not exist.",
		Engines: gateEngines,
		Fix:     "use the Service's real name, with its namespace if that is another, or create the Service.",
		Find: gatesWith(noSuchHost, func(e evidence.Evidence, g gate, f rules.Finding) rules.Finding {
			host := cmp.Or(g.match...)
			f = f.Say("It looks up %s, and there is no such host.", host)
			name, _, _ := strings.Cut(host, ".")
			if service, near := e.NearMiss("Service", name); near {
				f.Objects = append(f.Objects, service)
				return f.Say("%s is a few letters off.", e.At(service)).WithFix("write %s in the place of %s.", service.Name(), name)
			}
			return f
		}),
	}
}

package live

import (
	"time"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/words"
	"github.com/seatrial/seatrial/harness/result"
)

var certificateExpired = rules.Rule{
	ID: "certificate-expired", Severity: result.Error, Varies: "a warning in its last week, if that is the last tenth of its life",
	Cause:   "The certificate in a Secret of the release, or in one that its pods use, has expired. Its pods may stay ready while every client refuses it.",
	Engines: "All. Nothing renews a certificate that a chart has generated once and keeps by lookup.",
	Fix: "renew it, and restart the pods that serve it. If the chart or its operator generates it, delete the Secret and deploy again. " +
		"Clients that trust only the old one then need the new.",
	Find: func(e facts.Step, report rules.Report) {
		const week = 7 * day
		for _, c := range e.Certificates() {
			f, date := rules.About(c.Secret).And(e.Users(c.Secret).Refs()...).At(c.Secret, "data.tls.crt"), c.Expires.UTC().Format(time.DateOnly)
			switch {
			case c.Left < 0:
				report(f.Say("The certificate in %s expired %s ago, on %s.", e.At(c.Secret), words.Duration(-c.Left), date))
			case c.Left < min(week, c.Lifetime/10):
				report(f.As(result.Warning).Say("The certificate in %s expires in %s, on %s.", e.At(c.Secret), words.Duration(c.Left), date))
			}
		}
	},
}

var secretChanged = rules.Rule{
	ID: "secret-changed", Severity: result.Warning,
	Cause:   "The latest upgrade gave a key of a Secret another value, and pods that use that Secret are failing. A database keeps the password that it first got.",
	Engines: "Helm and Flux, which keep the earlier manifest.",
	Fix: "if the change was not meant, take the earlier value from helm get manifest --revision, and set it in the release's values. " +
		"A chart draws a random value anew unless it keeps it by lookup.",
	Find: func(e facts.Step, report rules.Report) {
		for _, need := range e.SecretsOfFailingPods() {
			if changed := e.ChangedFields(need.Ref); len(changed) > 0 {
				f := rules.About(need.Ref, need.User.Ref).At(need.Ref, changed[0])
				f = f.Say("Revision %d changed %s in %s.", e.Record.Revision, rules.Few(changed), e.At(need.Ref))
				report(f.Say("%s uses it, and has a pod that fails.", facts.At(need.User.Object)))
			}
		}
	},
}

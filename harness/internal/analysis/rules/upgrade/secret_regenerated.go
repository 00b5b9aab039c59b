package upgrade

import (
	"github.com/seatrial/seatrial/harness/internal/analysis/evidence"
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/chart/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func secretRegenerated() rules.Rule {
	return rules.Rule{
		ID: "secret-regenerated", Severity: result.Error,
		Cause:   "A Secret got a new random value. Anything that was set up with the old value, such as a database's password, no longer matches it.",
		Engines: "Argo CD, if the chart keeps the Secret with lookup or creates it in an install hook. Every engine that renders the chart again, if the value is simply random.",
		Fix:     "take the value from the chart's values, or from a Secret that the chart does not render. Give an existing release the value that it already uses.",
		Find: func(e evidence.Evidence) []rules.Finding {
			if !e.Redeploys() {
				return nil
			}
			var found []rules.Finding
			for _, secret := range e.Where(func(o manifest.Object) bool { return o.Ref.Kind() == "Secret" }) {
				keys := evidence.Common(e.ChangedFields(secret.Ref), secret.Random)
				if len(keys) == 0 {
					continue
				}
				f := rules.About(secret.Ref).Citing(e.EventsOf(secret.Ref, timeline.Changed)).QuotingPaths(keys).
					Say("This %s gave %s a new random value in %s.", e.Action, evidence.At(secret), rules.Few(keys))
				switch {
				case e.Order.WithoutLookup && secret.LookedUp:
					f = f.Say("The chart keeps it with lookup, but lookup finds nothing under Argo CD.")
				case e.Order.Syncs && secret.IsInstallOnly():
					f = f.Say("It is a %s hook, which Argo CD creates again on every sync.", rules.HookOf(secret))
				}
				found = append(found, f)
			}
			return found
		},
	}
}

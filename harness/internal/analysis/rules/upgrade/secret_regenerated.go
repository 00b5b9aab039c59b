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
		Cause:   "A Secret's random value was drawn anew, so whatever was set up with the old one is locked out.",
		Engines: "Argo CD for a Secret kept by lookup or made by an install hook. Every engine that renders again for a plain random value.",
		Fix:     "take the value from the chart's values, or from a Secret that the chart does not render.",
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
				f := rules.About(secret.Ref).Citing(e.EventsOf(secret.Ref, timeline.Changed)).Say("This %s gave %s a new random value in %s.", e.Action, evidence.At(secret), rules.Few(keys))
				switch {
				case e.Order.WithoutLookup && secret.LookedUp:
					f = f.Say("The chart keeps it with lookup, which under Argo CD finds nothing.")
				case e.Order.Syncs && secret.IsInstallOnly():
					f = f.Say("It is a %s hook, which Argo CD makes anew on every sync.", rules.HookOf(secret))
				}
				found = append(found, f)
			}
			return found
		},
	}
}

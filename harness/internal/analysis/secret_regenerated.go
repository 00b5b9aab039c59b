package analysis

import (
	"github.com/seatrial/seatrial/harness/internal/chart/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func secretRegenerated() Rule {
	return Rule{
		ID: "secret-regenerated", Severity: result.Error,
		Cause:   "A Secret's random value was drawn anew, so whatever was set up with the old one is locked out.",
		Engines: "Argo CD for a Secret kept by lookup or made by an install hook. Every engine that renders again for a plain random value.",
		Fix:     "take the value from the chart's values, or from a Secret that the chart does not render.",
		find: func(e Evidence) []finding {
			if !e.redeploys() {
				return nil
			}
			var found []finding
			for _, secret := range e.where(func(o manifest.Object) bool { return o.Ref.Kind() == "Secret" }) {
				keys := common(e.changedFields(secret.Ref), secret.Random)
				if len(keys) == 0 {
					continue
				}
				f := about(secret.Ref).citing(e.eventsOf(secret.Ref, timeline.Changed)).say("This %s gave %s a new random value in %s.", e.Action, at(secret), few(keys))
				switch {
				case e.Order.WithoutLookup && secret.LookedUp:
					f = f.say("The chart keeps it with lookup, which under Argo CD finds nothing.")
				case e.Order.Syncs && installOnly(secret):
					f = f.say("It is a %s hook, which Argo CD makes anew on every sync.", hookOf(secret))
				}
				found = append(found, f)
			}
			return found
		},
	}
}

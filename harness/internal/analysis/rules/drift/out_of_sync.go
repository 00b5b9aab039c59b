package drift

import (
	"slices"

	"github.com/seatrial/seatrial/harness/internal/analysis/evidence"
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/chart/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func outOfSync() rules.Rule {
	return rules.Rule{
		ID: "out-of-sync", Severity: result.Warning,
		Cause:   "Straight after a sync, an object differs from what the chart renders: through a random value, lookup, or another manager.",
		Engines: "Argo CD. With self-heal it then syncs again and again.",
		Fix:     "pin the value, or list the field under the Application's ignoreDifferences, with RespectIgnoreDifferences=true.",
		Find: func(e evidence.Evidence) []rules.Finding {
			var found []rules.Finding
			for _, ref := range e.OutOfSync {
				if e.StandIn && ref.Kind() == "Pod" {
					continue // admission has changed it
				}
				object, _ := e.Manifest.Find(ref)
				found = append(found, explainOutOfSync(e, object, rules.About(ref).Quoting("Argo CD lists "+string(ref)+" as OutOfSync.").
					Say("%s is out of sync straight after its sync.", e.At(ref))))
			}
			return found
		},
	}
}

func explainOutOfSync(e evidence.Evidence, object manifest.Object, f rules.Finding) rules.Finding {
	const ignore = "%s, or list %s under the Application's ignoreDifferences, with RespectIgnoreDifferences=true."
	unmet := e.Drifted[object.Ref]
	switch {
	case len(object.Random) > 0 && object.LookedUp:
		return f.Say("The chart keeps %s with lookup, which under Argo CD finds nothing, so each rendering draws it anew.", rules.Few(object.Random)).
			WithFix(ignore, "pin it in the values", rules.Few(object.Random))
	case len(object.Random) > 0:
		return f.Say("Each rendering gives %s another random value.", rules.Few(object.Random)).WithFix(ignore, "pin it in the values", rules.Few(object.Random))
	case len(unmet) == 0:
		return f
	case slices.ContainsFunc(object.Issues, func(flaw manifest.Issue) bool { return flaw.Passing != "" }):
		return f.Say("The API server did not store %s.", rules.Few(unmet)).WithFix("mend the template, as tolerated-flaw says.")
	}
	for _, change := range slices.Backward(e.EventsOf(object.Ref, timeline.Changed)) {
		if fields := evidence.Common(change.Fields, unmet); len(fields) > 0 && !change.ByEngine() {
			return f.Citing(timeline.Timeline{change}).Say("Manager %s has changed %s.", change.Manager, rules.Few(fields)).
				WithFix(ignore, "leave the field to that manager", rules.Few(fields))
		}
	}
	return f.Say("The cluster stores %s otherwise than it is sent: a mutating webhook, or the API server itself, changes it.", rules.Few(unmet)).
		WithFix(ignore, "write it as it is stored", rules.Few(unmet))
}

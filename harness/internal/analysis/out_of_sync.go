package analysis

import (
	"slices"

	"github.com/seatrial/seatrial/harness/internal/chart/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func outOfSync() Rule {
	return Rule{
		ID: "out-of-sync", Severity: result.Warning,
		Cause:   "Straight after a sync, an object differs from what the chart renders: through a random value, lookup, or another manager.",
		Engines: "Argo CD. With self-heal it then syncs again and again.",
		Fix:     "pin the value, or list the field under the Application's ignoreDifferences, with RespectIgnoreDifferences=true.",
		find: func(e Evidence) []finding {
			var found []finding
			for _, ref := range e.OutOfSync {
				if e.StandIn && ref.Kind() == "Pod" {
					continue // admission has changed it
				}
				object, _ := e.Manifest.Find(ref)
				found = append(found, e.explainOutOfSync(object, about(ref).quoting("Argo CD lists "+string(ref)+" as OutOfSync.").
					say("%s is out of sync straight after its sync.", e.at(ref))))
			}
			return found
		},
	}
}

func (e Evidence) explainOutOfSync(object manifest.Object, f finding) finding {
	const ignore = "%s, or list %s under the Application's ignoreDifferences, with RespectIgnoreDifferences=true."
	unmet := e.Drifted[object.Ref]
	switch {
	case len(object.Random) > 0 && object.LookedUp:
		return f.say("The chart keeps %s with lookup, which under Argo CD finds nothing, so each rendering draws it anew.", few(object.Random)).
			fix(ignore, "pin it in the values", few(object.Random))
	case len(object.Random) > 0:
		return f.say("Each rendering gives %s another random value.", few(object.Random)).fix(ignore, "pin it in the values", few(object.Random))
	case len(unmet) == 0:
		return f
	case slices.ContainsFunc(object.Issues, func(flaw manifest.Issue) bool { return flaw.Passing != "" }):
		return f.say("The API server did not store %s.", few(unmet)).fix("mend the template, as tolerated-flaw says.")
	}
	for _, change := range slices.Backward(e.eventsOf(object.Ref, timeline.Changed)) {
		if fields := common(change.Fields, unmet); len(fields) > 0 && !change.ByEngine() {
			return f.citing(timeline.Timeline{change}).say("Manager %s has changed %s.", change.Manager, few(fields)).
				fix(ignore, "leave the field to that manager", few(fields))
		}
	}
	return f.say("The cluster stores %s otherwise than it is sent: a mutating webhook, or the API server itself, changes it.", few(unmet)).
		fix(ignore, "write it as it is stored", few(unmet))
}

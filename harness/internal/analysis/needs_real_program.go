package analysis

import (
	"strings"

	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func needsRealProgram() Rule {
	return Rule{
		ID: "needs-real-program", Severity: result.Inconclusive,
		Cause:   "Under a stand-in, the step needed something that only a replaced program does: make a Secret, answer a webhook, or act on a custom resource.",
		Engines: "All.",
		Fix:     "run without --stand-in to test this, or accept it in .seatrial.yaml.",
		find: func(e Evidence) []finding {
			if !e.StandIn {
				return nil
			}
			var found []finding
			for _, p := range e.Placeholders {
				found = append(found, about(p.Object, p.NeededBy, p.Maker).citing(e.eventsOf(p.Object, timeline.Created, timeline.Changed)).
					say("%s needs %s, which the real program behind %s might have written.", e.at(p.NeededBy), p.Object, e.at(p.Maker)).
					say("seatrial supplied a placeholder, so that the steps could go on."))
			}
			if e.Claim == result.Failed && strings.Contains(e.Message, "failed calling webhook") {
				return append(found, about(e.namedIn(e.Message)...).quoting(e.Message).say("The API server called a webhook of the chart, which a stand-in cannot answer."))
			}
			if awaited := e.unoperated(); len(awaited) > 0 {
				found = append(found, about(awaited...).blocking().quoting(e.Message).
					say("The pods are ready, and the engine still waits. %s has no real program to act on it.", e.at(awaited[0])))
			}
			return found
		},
	}
}

// unoperated lists the objects that only a real program could make ready, if the engine is waiting and nothing else explains it.
func (e Evidence) unoperated() (awaited []timeline.Ref) {
	if !e.deploys() || e.Claim == result.Succeeded || e.Claim == result.Failed || len(e.ailments()) > 0 {
		return nil
	}
	for _, object := range e.Live {
		if _, inChart := e.Manifest.Find(object.Ref); inChart && (object.Custom || object.Ref.Kind() == "APIService") {
			awaited = append(awaited, object.Ref)
		}
	}
	return awaited
}

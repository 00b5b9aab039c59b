package analysis

import (
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func objectLost() Rule {
	return Rule{
		ID: "object-lost", Severity: result.Error,
		Cause:   "The engine deleted an object that the chart asks to keep, or a volume claim that the chart still holds.",
		Engines: "Argo CD, which honours helm.sh/resource-policy: keep on an uninstall and not when it prunes. Any engine for a claim that is a hook and runs again.",
		Fix:     "add argocd.argoproj.io/sync-options: Prune=false beside the keep policy.",
		find: func(e Evidence) []finding {
			if !e.redeploys() {
				return nil
			}
			var found []finding
			for _, object := range e.Previous {
				deletions := e.eventsOf(object.Ref, timeline.Deleted)
				_, stillInChart := e.Manifest.Find(object.Ref)
				switch f := about(object.Ref).citing(deletions); {
				case len(deletions) == 0:
				case object.Keep && !stillInChart:
					found = append(found, f.say("%s has helm.sh/resource-policy: keep, and this %s deleted it when it left the chart.", at(object), e.Action))
				case object.Ref.Kind() == "PersistentVolumeClaim" && stillInChart:
					found = append(found, f.say("This %s deleted %s, and its data with it.", e.Action, at(object)).fix("make it an ordinary resource, not a hook."))
				}
			}
			return found
		},
	}
}

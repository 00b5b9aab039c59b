package upgrade

import (
	"github.com/seatrial/seatrial/harness/internal/analysis/evidence"
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func objectLost() rules.Rule {
	return rules.Rule{
		ID: "object-lost", Severity: result.Error,
		Cause:   "The engine deleted an object that the chart asks to keep, or a volume claim that the chart still holds.",
		Engines: "Argo CD, which honours helm.sh/resource-policy: keep on an uninstall and not when it prunes. Any engine for a claim that is a hook and runs again.",
		Fix:     "add argocd.argoproj.io/sync-options: Prune=false beside the keep policy.",
		Find: func(e evidence.Evidence) []rules.Finding {
			if !e.Redeploys() {
				return nil
			}
			var found []rules.Finding
			for _, object := range e.Previous {
				deletions := e.EventsOf(object.Ref, timeline.Deleted)
				_, stillInChart := e.Manifest.Find(object.Ref)
				switch f := rules.About(object.Ref).Citing(deletions); {
				case len(deletions) == 0:
				case object.Keep && !stillInChart:
					found = append(found, f.Say("%s has helm.sh/resource-policy: keep, and this %s deleted it when it left the chart.", evidence.At(object), e.Action))
				case object.Ref.Kind() == "PersistentVolumeClaim" && stillInChart:
					found = append(found, f.Say("This %s deleted %s, and its data with it.", e.Action, evidence.At(object)).WithFix("make it an ordinary resource, not a hook."))
				}
			}
			return found
		},
	}
}

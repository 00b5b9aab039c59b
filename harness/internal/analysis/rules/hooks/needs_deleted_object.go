package hooks

import (
	"github.com/seatrial/seatrial/harness/internal/analysis/evidence"
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/chart/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func needsDeletedObject() rules.Rule {
	return rules.Rule{
		ID: "needs-deleted-object", Severity: result.Error,
		Cause:   "A pod cannot start without an object that has been deleted: an ordinary resource before a post-delete hook, or a hook that its delete policy removed.",
		Engines: "All.",
		Fix:     "let the object live as long as what needs it: give a hook its own copy as a hook of the same event, and a workload an ordinary one.",
		Find: func(e evidence.Evidence) []rules.Finding {
			var found []rules.Finding
			for _, lack := range lacks(e) {
				deletions := evidence.Having(e.History(), timeline.Deleted).Where(func(event timeline.Event) bool { return event.Object == lack.needed })
				if len(deletions) == 0 {
					continue
				}
				f := lack.finding().Citing(deletions).Say("%s needs %s, which has been deleted.", evidence.At(lack.by), e.At(lack.needed))
				switch needed, inChart := e.Manifest.Find(lack.needed); {
				case inChart && e.Order.IsHook(needed):
					f = f.Say("It is a %s hook, and its delete policy removed it.", rules.HookOf(needed)).
						WithFix("make %s an ordinary resource, and give the hooks that need it a copy under another name.", needed.Ref)
				case e.Action == result.Uninstall:
					f = f.Say("Ordinary resources go before post-delete hooks run.").
						WithFix("give the hook its own copy, under another name, as a post-delete hook of lower weight.")
				}
				found = append(found, f)
			}
			return found
		},
	}
}

// lack is an object that the cluster has reported missing for another's pods, and that the engine will not make in this step.
type lack struct {
	by      manifest.Object
	needed  timeline.Ref
	reports timeline.Timeline
}

func (l lack) finding() rules.Finding {
	return rules.About(l.by.Ref, l.needed).Blocking().Citing(l.reports[:1])
}

func lacks(e evidence.Evidence) []lack {
	var lacks []lack
	for _, object := range e.Manifest {
		if !e.Live.Has(object.Ref) || evidence.Ending(e.History(), object.Ref) != "" {
			continue
		}
		for _, ref := range object.Needs {
			needed, inChart := e.Manifest.Find(ref)
			stillToCome := inChart && e.Order.Phase(needed, e.Action) != manifest.Never && !e.Events.Has(ref, timeline.Created)
			if reports := e.ReportedMissing(object.Ref, ref); len(reports) > 0 && !stillToCome {
				lacks = append(lacks, lack{object, ref, reports})
			}
		}
	}
	return lacks
}
